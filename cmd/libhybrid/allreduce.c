//go:build mpi

#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

#include "_cgo_export.h"

static struct settings settings;

static void read_settings(void) {
    int rank;
    settings = tracecompSettings();
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (settings.complaint && rank == 0) fprintf(stderr, "tracecomp-hybrid: %s; every allreduce stays exact\n", settings.complaint);
}

// An outcome is what rank 0 prints of a lossy call.
struct outcome {
    bool lossy;
    double ratio, error, magnitude;
};

// accuracy_of measures the error against 1, or against the data if that is smaller.
static double accuracy_of(const struct outcome *o) {
    double scale = o->magnitude < 1 ? o->magnitude : 1;
    if (o->error == 0) return 100;
    return o->error < scale ? 100 * (1 - o->error / scale) : 0;
}

static int fail(MPI_Comm comm, int error) {
    PMPI_Comm_call_errhandler(comm, error);
    return error;
}

// exchange leaves the outcome exact, alike on all ranks, if the blocks are more than one allgatherv can move.
static int exchange(struct allreduce *call, MPI_Comm comm, GoUint8 *own, struct summary *summaries, int *sizes, struct outcome *outcome) {
    struct summary summary = tracecompEncode(call, own);
    int error = PMPI_Allgather(&summary, sizeof summary, MPI_BYTE, summaries, sizeof summary, MPI_BYTE, comm);
    if (error != MPI_SUCCESS) return error;
    int *offsets = sizes + call->ranks;
    int64_t total = 0;
    for (int i = 0; i < call->ranks; i++) {
        if (total + summaries[i].bytes > INT_MAX) return MPI_SUCCESS;
        offsets[i] = total;
        total += sizes[i] = summaries[i].bytes;
        if (summaries[i].magnitude > outcome->magnitude) outcome->magnitude = summaries[i].magnitude;
        if (call->reduction == HYBRID_SUM) outcome->error += summaries[i].error;
        else if (summaries[i].error > outcome->error) outcome->error = summaries[i].error;
    }
    GoUint8 *blocks = malloc(total);
    if (!blocks) return fail(comm, MPI_ERR_NO_MEM);
    error = PMPI_Allgatherv(own, summary.bytes, MPI_BYTE, blocks, sizes, offsets, MPI_BYTE, comm);
    if (error == MPI_SUCCESS && !tracecompReduce(call, blocks, summaries)) error = fail(comm, MPI_ERR_COUNT);
    free(blocks);
    outcome->lossy = true;
    outcome->ratio = (double)sizeof(float) * call->count * call->ranks / total;
    return error;
}

static int reduce_lossily(struct allreduce *call, MPI_Comm comm, struct outcome *outcome) {
    PMPI_Comm_size(comm, &call->ranks);
    GoUint8 *own = malloc(tracecompMaxSize(call->count));
    struct summary *summaries = malloc(call->ranks * sizeof *summaries);
    int *sizes = malloc(2 * call->ranks * sizeof *sizes);
    int error = own && summaries && sizes ? exchange(call, comm, own, summaries, sizes, outcome) : fail(comm, MPI_ERR_NO_MEM);
    free(own);
    free(summaries);
    free(sizes);
    return error;
}

int MPI_Allreduce(const void *data, void *result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int rank, inter;
    if (type != MPI_FLOAT || comm == MPI_COMM_NULL) return PMPI_Allreduce(data, result, count, type, op, comm);
    pthread_once(&once, read_settings);
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_test_inter(comm, &inter);

    struct allreduce call = {
        .data = data == MPI_IN_PLACE ? result : (void *)data, .result = result, .count = count, .bound = settings.bound,
        .reduction = op == MPI_SUM ? HYBRID_SUM : op == MPI_MIN ? HYBRID_MIN : op == MPI_MAX ? HYBRID_MAX : HYBRID_NONE,
    };
    struct outcome outcome = {0};
    double start = PMPI_Wtime();
    int error = MPI_SUCCESS;
    if (call.reduction != HYBRID_NONE && !inter && count >= settings.threshold && call.data && result) error = reduce_lossily(&call, comm, &outcome);
    if (error == MPI_SUCCESS && !outcome.lossy) error = PMPI_Allreduce(data, result, count, type, op, comm);
    double microseconds = (PMPI_Wtime() - start) * 1e6;

    if (rank != 0 || settings.quiet || error != MPI_SUCCESS) return error;
    if (outcome.lossy) printf("LOSSY_USED,%d,%.3f,%.2f,%.6f\n", count, microseconds, outcome.ratio, accuracy_of(&outcome));
    else printf("BASELINE_USED,%d,%.3f,1.0,100.0\n", count, microseconds);
    fflush(stdout);
    return error;
}
