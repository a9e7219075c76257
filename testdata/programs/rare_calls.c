/* On 4 ranks, the calls that hard_cases.c lacks: matched probes, every kind of communicator and collective, errors. */
#include "truth.h"

#define WORLD MPI_COMM_WORLD
static struct notes notes;
static payload in, out;
static int next, previous;

static void swap(MPI_Comm comm, int to, int world_to, int tag) {
    MPI_Sendrecv(out, fill(out, world_to, tag, me), MPI_INT, to, tag, in, CAPACITY, MPI_INT, MPI_ANY_SOURCE, tag, comm, MPI_STATUS_IGNORE);
    note(&notes, in);
}

/* The first message is probed first and received last. */
static void matched_probes(void) {
    MPI_Message first, second, none;
    MPI_Request r;
    int found = 0;
    for (int i = 0; i < 3; i++) MPI_Send(out, fill(out, next, 1, i), MPI_INT, next, 1, WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, 1, WORLD, &first, MPI_STATUS_IGNORE);
    while (!found) MPI_Improbe(previous, 1, WORLD, &found, &second, MPI_STATUS_IGNORE);
    MPI_Recv(in, CAPACITY, MPI_INT, previous, 1, WORLD, MPI_STATUS_IGNORE);
    note(&notes, in);
    MPI_Imrecv(in, CAPACITY, MPI_INT, &second, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    note(&notes, in);
    MPI_Mrecv(in, CAPACITY, MPI_INT, &first, MPI_STATUS_IGNORE);
    note(&notes, in);
    MPI_Mprobe(MPI_PROC_NULL, 1, WORLD, &none, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, CAPACITY, MPI_INT, &none, MPI_STATUS_IGNORE);
}

static void communicators(void) {
    MPI_Comm half, inter, merged, later, pair, deep = WORLD;
    MPI_Group everyone, two;
    MPI_Request r;
    int x = 0, four[4];
    MPI_Comm_split(WORLD, me / 2, me, &half);
    MPI_Intercomm_create(half, 0, WORLD, me < 2 ? 2 : 0, 77, &inter);
    swap(inter, 1 - me % 2, 3 - me, 2);
    MPI_Bcast(&x, 1, MPI_INT, me == 1 ? MPI_ROOT : me == 0 ? MPI_PROC_NULL : 1, inter);
    MPI_Gather(&x, 1, me < 2 ? MPI_INT : MPI_DATATYPE_NULL, four, 1, MPI_INT, me == 2 ? MPI_ROOT : me == 3 ? MPI_PROC_NULL : 0, inter);
    MPI_Intercomm_merge(inter, me < 2, &merged);
    swap(merged, (next + 2) % 4, next, 3);
    MPI_Comm_idup(merged, &later, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    swap(later, (next + 2) % 4, next, 3);

    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 2, (int[]){3, 1}, &two);
    for (int i = 0; i < 2 && me % 2; i++) {
        MPI_Comm_create_group(WORLD, two, 5, &pair);
        swap(pair, me == 3, 4 - me, 4);
    }
    for (int i = 0; i < 24; i++) MPI_Comm_dup(deep, &deep);
    swap(deep, next, next, 5);
    PMPI_Comm_dup(WORLD, &later);
    swap(later, next, next, 6);
}

/* A test knows the bytes of each of these on rank 1. */
static void collectives(void) {
    static double a[64], b[64];
    int counts[4] = {1, 2, 3, 4}, places[4] = {0, 8, 16, 24}, mine[4], bytes[4] = {0, 64, 128, 192};
    MPI_Datatype types[4] = {MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE};
    MPI_Comm ring;
    MPI_Request r[3];
    MPI_Win window;
    for (int i = 0; i < 4; i++) mine[i] = counts[me];
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, b, counts, places, MPI_DOUBLE, WORLD);
    MPI_Gatherv(me == 1 ? MPI_IN_PLACE : a, me == 1 ? 0 : counts[me], MPI_DOUBLE, b, me == 1 ? counts : NULL, places, MPI_DOUBLE, 1, WORLD);
    MPI_Scatterv(a, me == 3 ? counts : NULL, places, MPI_DOUBLE, b, counts[me], MPI_DOUBLE, 3, WORLD);
    MPI_Alltoall(a, 3, MPI_DOUBLE, b, 3, MPI_DOUBLE, WORLD);
    MPI_Alltoallv(a, counts, places, MPI_DOUBLE, b, mine, places, MPI_DOUBLE, WORLD);
    MPI_Alltoallw(a, counts, bytes, types, b, mine, bytes, types, WORLD);
    MPI_Reduce_scatter(a, b, counts, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(a, b, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Exscan(a, b, 5, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(a, 3, MPI_DOUBLE, b, 3, MPI_DOUBLE, ring);
    MPI_Ineighbor_alltoall(a, 3, MPI_DOUBLE, b, 3, MPI_DOUBLE, ring, &r[0]);
    MPI_Ibcast(b + 32, 7, MPI_DOUBLE, 2, WORLD, &r[1]);
    MPI_Ibarrier(WORLD, &r[2]);
    MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
    MPI_Win_allocate(64, 8, MPI_INFO_NULL, WORLD, &(double *){NULL}, &window);
    MPI_Win_fence(0, window);
    MPI_Put(a, 2, MPI_DOUBLE, next, 0, 2, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void refused_calls(void) {
    MPI_Request r;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(out, 1, MPI_INT, 99, 0, WORLD) == MPI_SUCCESS || MPI_Isend(out, 1, MPI_INT, 0, -5, WORLD, &r) == MPI_SUCCESS ||
        MPI_Bcast(out, -1, MPI_INT, 0, WORLD) == MPI_SUCCESS)
        abort();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void since_mpi_4(void) {
#if MPI_VERSION >= 4
    MPI_Request r;
    int x = 1, y;
    MPI_Send_c(out, fill(out, next, 7, 9), MPI_INT, next, 7, WORLD);
    MPI_Recv_c(in, CAPACITY, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE);
    note(&notes, in);
    MPI_Isendrecv(out, fill(out, next, 8, 3), MPI_INT, next, 8, in, CAPACITY, MPI_INT, previous, 8, WORLD, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    note(&notes, in);
    MPI_Allreduce_init(&x, &y, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &r);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&r);
        MPI_Wait(&r, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&r);
#endif
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    MPI_Comm_size(WORLD, &ranks);
    next = (me + 1) % ranks, previous = (me + ranks - 1) % ranks;
    matched_probes();
    communicators();
    collectives();
    refused_calls();
    since_mpi_4();
    write_truth(&notes, 1);
    MPI_Finalize();
    return 0;
}
