/* corners CASE [N]: programs at the edges of the standard, on 2 ranks unless they say otherwise. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
static int me, other, count, out[8], in[8];
static MPI_Request r[2];
static MPI_Status status;

/* With MPI_NO_OP, MPI ignores the origin's count and type. */
static void no_op(void) {
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(32, 4, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    MPI_Get_accumulate(NULL, 1, (MPI_Datatype)0, in, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_NO_OP, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void bad_type(void) {
    MPI_Comm forgiving;
    MPI_Comm_dup(WORLD, &forgiving);
    MPI_Comm_set_errhandler(forgiving, MPI_ERRORS_RETURN);
    if (MPI_Send(out, 1, (MPI_Datatype)0, other, 0, forgiving) == MPI_SUCCESS) abort();
    MPI_Comm_free(&forgiving);
}

/* Rank 1 makes mistake number N, for which MPI ends the job. */
static void fatal(void) {
    MPI_Comm part;
    MPI_Barrier(WORLD);
    switch (me == 1 ? count : -1) {
    case 0: MPI_Send(out, 1, MPI_INT, 2, 0, WORLD); break;
    case 1: MPI_Isend(out, 1, MPI_INT, 0, -7, WORLD, r); break;
    case 2: MPI_Recv_init(in, -1, MPI_INT, 0, 0, WORLD, r); break;
    case 3: MPI_Irecv(in, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, r); break;
    case 4: MPI_Bcast(out, 1, MPI_INT, 2, WORLD); break;
    case 5: MPI_Iallreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD, r); break;
    case 6: MPI_Barrier(MPI_COMM_NULL); break;
    case 7: MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD); break;
    case 8: MPI_Comm_split(WORLD, -7, 0, &part); break;
    }
    MPI_Barrier(WORLD);
}

/* The first receive is freed once it is seen to have ended, and the second is waited for all the same. */
static void get_status(void) {
    for (int i = 0; i < 2; i++) {
        int ended = 0;
        if (me == 0) {
            MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
            continue;
        }
        MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, r);
        while (!ended) MPI_Request_get_status(r[0], &ended, &status);
        if (i == 0) MPI_Request_free(r);
        else MPI_Wait(r, &status);
    }
}

/* Messages of 32 bytes meet room for 16, in a receive and in a wait. */
static void too_small(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int tag = 0; me == 0 && tag < 2; tag++) MPI_Send(out, 8, MPI_INT, 1, tag, WORLD);
    if (me == 0) return;
    MPI_Recv(in, 4, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 4, MPI_INT, 0, 1, WORLD, r);
    MPI_Waitall(1, r, &status);
}

/* Each type is freed before the next is made, so they may share one handle. */
static void types(void) {
    char bytes[2][256] = {0};
    MPI_Datatype type, vector;
    for (int i = 0; i < 3; i++) {
        MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &vector);
        if (i == 0) MPI_Type_dup(vector, &type);
        if (i == 1) MPI_Type_create_struct(2, (int[]){3, 2}, (MPI_Aint[]){0, 16}, (MPI_Datatype[]){MPI_INT, vector}, &type);
        if (i == 2) MPI_Type_contiguous(5, MPI_FLOAT, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(bytes[0], 1, type, other, 0, bytes[1], 2, type, other, 0, WORLD, &status);
        MPI_Type_free(&type);
        MPI_Type_free(&vector);
    }
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_MAX, WORLD);
}

/* On 3 ranks, a deadlock: the last of rank 0's many receives is from rank 2, which waits for rank 0. */
static void long_wait(void) {
    MPI_Request *many = malloc((count + 1) * sizeof *many);
    MPI_Status *statuses = malloc((count + 1) * sizeof *statuses);
    int *values = malloc((count + 1) * sizeof *values);
    for (int i = 0; me == 0 && i <= count; i++) MPI_Irecv(&values[i], 1, MPI_INT, i < count ? 1 : 2, 0, WORLD, &many[i]);
    if (me == 0) MPI_Waitall(count + 1, many, statuses);
    for (int i = 0; me == 1 && i < count; i++) MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    if (me == 2) MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, &status);
}

/* Rank 0 takes many receives one at a time. With "hang" as the last word, one of them is never sent. */
static int hang;
static void wait_any(void) {
    MPI_Request *many = malloc(count * sizeof *many);
    int *values = malloc(count * sizeof *values), index;
    for (int i = 0; me == 0 && i < count; i++) MPI_Irecv(&values[i], 1, MPI_INT, 1, i % 30000, WORLD, &many[i]);
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    for (int i = 0; me == 0 && i < count; i++) MPI_Waitany(count, many, &index, &status);
    for (int i = 0; me == 1 && i < count - hang; i++) MPI_Send(out, 1, MPI_INT, 0, i % 30000, WORLD);
    if (me == 0) printf("waited in %.6f s\n", MPI_Wtime() - start);
    if (me == 1 && hang) MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, &status);
}

/* Open MPI 5 has these, although its header says 3.1. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
/* The receive before it leaves a status behind, with tag 9 and 28 bytes. */
static void isendrecv(void) {
    MPI_Irecv(in, 8, MPI_INT, me, 9, WORLD, r);
    MPI_Send(out, 7, MPI_INT, me, 9, WORLD);
    MPI_Wait(r, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 2, MPI_INT, other, 5, in, 8, MPI_INT, MPI_ANY_SOURCE, 5, WORLD, r);
    MPI_Wait(r, MPI_STATUS_IGNORE);
}

/* Persistent collectives may be started in any order. */
static void start_order(void) {
    MPI_Status statuses[2];
    MPI_Bcast_init(out, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &r[0]);
    MPI_Bcast_init(in, 1, MPI_INT, 1, WORLD, MPI_INFO_NULL, &r[1]);
    MPI_Start(&r[me]);
    MPI_Barrier(WORLD);
    MPI_Start(&r[other]);
    MPI_Waitall(2, r, statuses);
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
}

/* Partitioned and ordinary messages with one tag never match each other. */
static void partitioned(void) {
    if (me == 0) {
        MPI_Psend_init(out, 2, 4, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, r);
        MPI_Send(in, 1, MPI_INT, 1, 5, WORLD);
        MPI_Recv(in, 1, MPI_INT, 1, 6, WORLD, &status);
        MPI_Start(r);
        MPI_Pready_range(0, 1, r[0]);
    } else {
        MPI_Precv_init(out, 2, 4, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, r);
        MPI_Start(r);
        MPI_Recv(in, 1, MPI_INT, 0, 5, WORLD, &status);
        MPI_Send(in, 1, MPI_INT, 0, 6, WORLD);
    }
    MPI_Wait(r, &status);
    MPI_Request_free(r);
}

/* The ranks use two duplicates in opposite orders. */
static void duplicates(void) {
    MPI_Comm copies[2];
    MPI_Status statuses[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm_idup_with_info(WORLD, MPI_INFO_NULL, &copies[i], r);
        MPI_Wait(r, &status);
    }
    if (me == 0) MPI_Ibarrier(copies[0], &r[0]);
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, copies[1], &r[1]);
    if (me == 1) MPI_Ibarrier(copies[0], &r[0]);
    MPI_Waitall(2, r, statuses);
    for (int i = 0; i < 2; i++) MPI_Comm_free(&copies[i]);
}
#endif

#if MPI_VERSION >= 4
static void large_counts(void) {
    MPI_File file;
    MPI_Win window;
    MPI_Datatype mixed;
    static char attached[4096];
    void *detached;
    MPI_Count size;
    MPI_File_open(WORLD, "large.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all_c(file, me * 32, out, 8, MPI_INT, &status);
    MPI_File_close(&file);
    MPI_Win_create_c(out, 32, 4, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put_c(in, 2, MPI_INT, other, 0, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Buffer_attach_c(attached, sizeof attached);
    MPI_Buffer_detach_c(&detached, &size);
    MPI_Type_create_struct_c(2, (MPI_Count[]){2, 1}, (MPI_Count[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &mixed);
    MPI_Type_commit(&mixed);
    MPI_Bcast_c(out, 1, mixed, 0, WORLD);
}
#endif

int main(int argc, char **argv) {
#define CASE(name) {#name, name}
    const struct { const char *name; void (*run)(void); } cases[] = {
        CASE(no_op), CASE(bad_type), CASE(fatal), CASE(get_status), CASE(too_small), CASE(types), CASE(long_wait), CASE(wait_any),
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
        CASE(isendrecv), CASE(start_order), CASE(partitioned), CASE(duplicates),
#endif
#if MPI_VERSION >= 4
        CASE(large_counts),
#endif
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    other = 1 - me, count = argc > 2 ? atoi(argv[2]) : 0, hang = argc > 3;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, argv[1]) != 0) continue;
        cases[i].run();
        return MPI_Finalize();
    }
    return MPI_Abort(WORLD, 3);
}
