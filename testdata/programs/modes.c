/* modes: on 4 ranks, makes sends of every mode, every collective and every kind of communicator, with sizes that vary. */
#include <mpi.h>
#include <stdlib.h>

enum { RANKS = 4, ROOM = 1 << 17 };
static char out[ROOM], in[ROOM], more[ROOM], attached[4 * ROOM];
static int rank, left, right;

static void messages(int n) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request r[4];
    MPI_Message message;
    MPI_Status statuses[4];
    int flag = 0, index;
    MPI_Irecv(in, ROOM, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &r[0]);
    MPI_Barrier(world);
    MPI_Rsend(out, n + rank, MPI_CHAR, right, 1, world);
    while (!flag) MPI_Test(&r[0], &flag, statuses);
    MPI_Barrier(world);

    MPI_Bsend(out, 70000, MPI_CHAR, right, 2, world);
    MPI_Probe(left, 2, world, statuses);
    MPI_Recv(in, ROOM, MPI_CHAR, left, 2, world, statuses);
    MPI_Issend(out, n, MPI_CHAR, left, 3, world, &r[0]);
    MPI_Ibsend(out, 2 * n, MPI_CHAR, left, 4, world, &r[1]);
    MPI_Irecv(more, ROOM, MPI_CHAR, right, 4, world, &r[2]);
    MPI_Mprobe(right, 3, world, &message, statuses);
    MPI_Mrecv(in, ROOM, MPI_CHAR, &message, statuses);
    for (int i = 0; i < 3; i++) MPI_Waitany(3, r, &index, statuses);

    if (rank % 2) MPI_Ssend(out, n, MPI_CHAR, left, 5, world);
    else MPI_Recv(in, n, MPI_CHAR, right, 5, world, statuses);
    MPI_Sendrecv(out, n, MPI_CHAR, rank ? left : MPI_PROC_NULL, 6, in, n, MPI_CHAR, right ? right : MPI_PROC_NULL, 6, world, statuses);
    MPI_Sendrecv_replace(in, n, MPI_CHAR, right, 7, left, 7, world, statuses);

    MPI_Bsend_init(out, 70000, MPI_CHAR, right, 8, world, &r[0]);
    MPI_Recv_init(in, ROOM, MPI_CHAR, left, 8, world, &r[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&r[i]);
        MPI_Wait(&r[i], statuses);
        MPI_Request_free(&r[i]);
    }
    MPI_Irecv(in, 1, MPI_CHAR, left, 99, world, &r[0]);
    MPI_Cancel(&r[0]);
    MPI_Wait(&r[0], statuses);
}

#define BOTH(blocking, non_blocking, ...) (blocking(__VA_ARGS__), non_blocking(__VA_ARGS__, &r), MPI_Wait(&r, MPI_STATUS_IGNORE))

static void collectives(MPI_Comm c, int n) {
    int own, size, counts[RANKS], back[RANKS], offsets[RANKS];
    MPI_Datatype types[RANKS];
    MPI_Request r;
    MPI_Comm_rank(c, &own);
    MPI_Comm_size(c, &size);
    for (int i = 0; i < size; i++) counts[i] = n * i, back[i] = n * own, offsets[i] = 1000 * i, types[i] = MPI_CHAR;
    BOTH(MPI_Barrier, MPI_Ibarrier, c);
    BOTH(MPI_Bcast, MPI_Ibcast, in, n, MPI_CHAR, size - 1, c);
    BOTH(MPI_Reduce, MPI_Ireduce, out, in, n, MPI_INT, MPI_SUM, 0, c);
    BOTH(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, in, n, MPI_INT, MPI_MAX, c);
    BOTH(MPI_Scan, MPI_Iscan, out, in, n, MPI_INT, MPI_SUM, c);
    BOTH(MPI_Exscan, MPI_Iexscan, out, in, n, MPI_INT, MPI_SUM, c);
    BOTH(MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, c);
    BOTH(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, n, MPI_INT, MPI_SUM, c);
    BOTH(MPI_Gather, MPI_Igather, own ? out : MPI_IN_PLACE, n, MPI_CHAR, in, n, MPI_CHAR, 0, c);
    BOTH(MPI_Gatherv, MPI_Igatherv, out, counts[own], MPI_CHAR, in, counts, offsets, MPI_CHAR, 0, c);
    BOTH(MPI_Scatter, MPI_Iscatter, out, n, MPI_CHAR, in, n, MPI_CHAR, 0, c);
    BOTH(MPI_Scatterv, MPI_Iscatterv, out, counts, offsets, MPI_CHAR, in, counts[own], MPI_CHAR, size - 1, c);
    BOTH(MPI_Allgather, MPI_Iallgather, out, n, MPI_CHAR, in, n, MPI_CHAR, c);
    BOTH(MPI_Allgatherv, MPI_Iallgatherv, out, counts[own], MPI_CHAR, in, counts, offsets, MPI_CHAR, c);
    BOTH(MPI_Alltoall, MPI_Ialltoall, out, n, MPI_CHAR, in, n, MPI_CHAR, c);
    BOTH(MPI_Alltoallv, MPI_Ialltoallv, out, counts, offsets, MPI_CHAR, in, back, offsets, MPI_CHAR, c);
    BOTH(MPI_Alltoallw, MPI_Ialltoallw, out, counts, offsets, types, in, back, offsets, types, c);
}

/* The line is not periodic, so the ranks at its ends have one neighbour. */
static void neighbours(int n) {
    int ranks = RANKS, periodic = 0, counts[2] = {n, 2 * n}, back[2] = {2 * n, n}, same[2] = {n, n}, offsets[2] = {0, 1000};
    MPI_Aint addresses[2] = {0, 1000};
    MPI_Datatype types[2] = {MPI_CHAR, MPI_CHAR};
    MPI_Request r;
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &line);
    BOTH(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out, n, MPI_CHAR, in, n, MPI_CHAR, line);
    BOTH(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, out, n, MPI_CHAR, in, same, offsets, MPI_CHAR, line);
    BOTH(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, n, MPI_CHAR, in, n, MPI_CHAR, line);
    BOTH(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, counts, offsets, MPI_CHAR, in, back, offsets, MPI_CHAR, line);
    BOTH(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, counts, addresses, types, in, back, addresses, types, line);
    MPI_Comm_free(&line);
}

static void communicators(int n) {
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, -rank, &half);
    collectives(half, n);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank ? 0 : 3, 9, &inter);
    MPI_Bcast(in, n, MPI_CHAR, rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Gather(out, n, MPI_CHAR, in, n, MPI_CHAR, rank ? 0 : MPI_ROOT, inter);
    MPI_Allreduce(out, in, n, MPI_INT, MPI_SUM, inter);
    if (rank == 0) MPI_Send(out, n, MPI_CHAR, 2, 0, inter);
    if (rank == 1) MPI_Recv(in, n, MPI_CHAR, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

/* Ranks 1 and 3 make one communicator, and the others one each. */
static void groups(void) {
    int odd[2] = {1, 3};
    MPI_Group world, group;
    MPI_Comm c;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1 + rank % 2, rank % 2 ? odd : &rank, &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &c);
    MPI_Barrier(c);
    MPI_Comm_free(&c);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    left = (rank + RANKS - 1) % RANKS, right = (rank + 1) % RANKS;
    MPI_Buffer_attach(attached, sizeof attached);
    for (int n = 8; n <= 16; n += 8) {
        messages(n);
        collectives(MPI_COMM_WORLD, n);
        collectives(MPI_COMM_SELF, n);
        neighbours(n);
        communicators(n);
        groups();
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
