/* sides CASE [PASSES], on 3 ranks: collectives and one-sided calls whose two sides differ. Only "legal" and "repeated" are correct. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
static int me, passes, in[256], out[256], places[] = {0, 16, 32};

static void with_roots(void) {
    int counts[] = {1, 0, 3};
    // MPI ignores the other side away from the root, and the own side of a root that works in place.
    MPI_Gather(me ? out : MPI_IN_PLACE, me ? 2 : -1, me ? MPI_INT : MPI_DATATYPE_NULL, in, me ? -1 : 2, me ? MPI_DATATYPE_NULL : MPI_INT, 0, WORLD);
    MPI_Gatherv(out, counts[me], MPI_INT, in, me ? NULL : counts, places, MPI_INT, 0, WORLD);
    MPI_Scatterv(out, me ? NULL : counts, places, MPI_INT, me ? in : MPI_IN_PLACE, counts[me], MPI_INT, 0, WORLD);
    MPI_Bcast(out, 0, MPI_INT, 0, WORLD);
}

// In the reversed communicator, the blocks are in another order than the world's ranks.
static void among_all(void) {
    MPI_Comm reversed;
    MPI_Datatype pair, types[] = {MPI_INT, MPI_FLOAT, MPI_INT}, own[] = {types[me], types[me], types[me]};
    MPI_Request request;
    int counts[] = {1, 2, 2}, mine[] = {counts[me], counts[me], counts[me]}, ones[] = {1, 1, 1}, none[] = {0, 0, 0};
    MPI_Comm_split(WORLD, 0, -me, &reversed);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Alltoall(out, 2, MPI_INT, in, 1, pair, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, reversed);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, reversed);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, ones, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, ones, places, types, in, ones, places, own, WORLD);
    MPI_Ialltoallv(out, none, places, MPI_INT, in, none, places, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Alltoallv_init(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#endif
    MPI_Type_free(&pair);
    MPI_Comm_free(&reversed);
}

// join returns an intercommunicator between rank 0 and the others.
static MPI_Comm join(void) {
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, me > 0, me, &half);
    MPI_Intercomm_create(half, 0, WORLD, me ? 0 : 1, 7, &both);
    MPI_Comm_free(&half);
    return both;
}

static void across(void) {
    MPI_Comm both = join();
    int counts[] = {1, 2}, total[] = {3};
    MPI_Allgather(out, me ? 1 : 2, MPI_INT, in, me ? 2 : 1, MPI_INT, both);
    MPI_Alltoall(out, me ? 1 : 2, MPI_INT, in, me ? 2 : 1, MPI_INT, both);
    MPI_Gatherv(out, me, MPI_INT, in, counts, places, MPI_INT, me ? 0 : MPI_ROOT, both);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, me == 0 ? 0 : me == 1 ? MPI_ROOT : MPI_PROC_NULL, both);
    MPI_Reduce_scatter(out, in, me ? counts : total, MPI_INT, MPI_SUM, both);
    MPI_Comm_free(&both);
}

static void ready_send(int is_early) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (me == 1 && !is_early) MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    if (me == 0) MPI_Rsend(out, 1, MPI_INT, 1, 0, WORLD);
    MPI_Barrier(WORLD);
    if (me == 1 && is_early) MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void legal(void) {
    with_roots();
    among_all();
    across();
    ready_send(0);
}

static void repeated(void) {
    int sent[3], received[3];
    for (int i = 0; i < 3; i++) sent[i] = 1 + 3 * me + i, received[i] = 1 + 3 * i + me;
    for (int pass = 0; pass < passes; pass++) MPI_Alltoallv(out, sent, places, MPI_INT, in, received, places, MPI_INT, WORLD);
}

static void gather_total(void) { MPI_Gather(out, 2, MPI_INT, in, 6, MPI_INT, 0, WORLD); }
static void gather_type(void) { MPI_Gather(out, 2, MPI_INT, in, 2, MPI_FLOAT, 0, WORLD); }
static void allgather_type(void) { MPI_Allgather(out, 2, MPI_INT, in, 1, MPI_DOUBLE, WORLD); }
static void alltoall_type(void) { MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_FLOAT, WORLD); }
static void scatter_type(void) { MPI_Scatter(out, 2, MPI_DOUBLE, in, 4, MPI_INT, 0, WORLD); }
static void gatherv_counts(void) { MPI_Gatherv(out, me ? 2 : 4, MPI_INT, in, (int[]){4, 4, 4}, places, MPI_INT, 0, WORLD); }
static void one_empty(void) { MPI_Bcast(out, me == 2 ? 0 : 4, MPI_INT, 0, WORLD); }
static void alltoallv_counts(void) { MPI_Alltoallv(out, (int[]){4, 4, me == 1 ? 2 : 4}, places, MPI_INT, in, (int[]){4, 4, 4}, places, MPI_INT, WORLD); }
static void early_send(void) { ready_send(1); }

static void early_start(void) {
    MPI_Request request;
    MPI_Rsend_init(out, 1, MPI_INT, me ? MPI_PROC_NULL : 1, 0, WORLD, &request);
    MPI_Start(&request);
    MPI_Barrier(WORLD);
    if (me == 1) MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void type_across(void) {
    MPI_Comm both = join();
    MPI_Allgather(out, 1, MPI_INT, in, 1, me == 2 ? MPI_FLOAT : MPI_INT, both);
    MPI_Comm_free(&both);
}

static void neighbour_type(void) {
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, me == 2 ? MPI_FLOAT : MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void large_tag(void) { MPI_Sendrecv(out, 1, MPI_INT, me, 1021982, in, 1, MPI_INT, me, 1021982, WORLD, MPI_STATUS_IGNORE); }

static void fenced(int with_request, MPI_Datatype target_type, int target_count, int assertion) {
    MPI_Win window;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (with_request) MPI_Rput(out, 2, MPI_INT, (me + 1) % 3, 0, target_count, target_type, window, &request);
    else MPI_Put(out, 2, MPI_INT, (me + 1) % 3, 0, target_count, target_type, window);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_fence(assertion, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void request_in_fence(void) { fenced(1, MPI_INT, 2, 0); }
static void put_type(void) { fenced(0, MPI_DOUBLE, 1, 0); }
static void false_assertion(void) { fenced(0, MPI_INT, 2, MPI_MODE_NOPRECEDE); }

int main(int argc, char **argv) {
#define CASE(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(legal),          CASE(repeated),       CASE(gather_total), CASE(gather_type),      CASE(allgather_type), CASE(alltoall_type),
        CASE(scatter_type),   CASE(gatherv_counts), CASE(one_empty),    CASE(alltoallv_counts), CASE(early_send),     CASE(early_start),
        CASE(type_across),    CASE(neighbour_type), CASE(large_tag),    CASE(request_in_fence), CASE(put_type),       CASE(false_assertion),
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    passes = argc > 2 ? atoi(argv[2]) : 1;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) cases[i].run();
    return MPI_Finalize();
}
