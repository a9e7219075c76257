// Calls that fail, callbacks that call MPI, and handles that are never freed. Usage: failures CASE, on 2 ranks.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, data[8];
static MPI_Request late;

static void too_small(void) {
    if (rank == 0) MPI_Send(data, 4, MPI_INT, 1, 0, WORLD);
    else MPI_Recv(data, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void too_small_in_wait(void) {
    if (rank == 0) MPI_Isend(data, 4, MPI_INT, 1, 0, WORLD, &late);
    else MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &late);
    MPI_Wait(&late, MPI_STATUS_IGNORE);
}

static void too_many_in_alltoallv(void) {
    int sent[2] = {2, rank ? 2 : 4}, expected[2] = {2, 2}, places[2] = {0, 4}, in[8];
    MPI_Alltoallv(data, sent, places, MPI_INT, in, expected, places, MPI_INT, WORLD);
}

static void lock_within_fence(void) {
    MPI_Win window;
    MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    if (rank == 1) MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
    if (rank == 1) MPI_Win_unlock(rank, window);
    MPI_Win_fence(0, window);
}

static void unrecorded_call(void) {
    if (rank == 1) MPI_Comm_size(MPI_COMM_NULL, data);
    MPI_Barrier(WORLD);
}

static void hoard(void) {
    MPI_Comm comm;
    while (rank == 1) MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Barrier(WORLD);
}

static void abort_on_error(MPI_Comm *comm, int *error, ...) { MPI_Abort(*comm, 3); }

static void report_error(MPI_Comm *comm, int *error, ...) {
    int class;
    MPI_Error_class(*error, &class);
    printf("handled %d on the %s\n", class == MPI_ERR_RANK, *comm == WORLD ? "world" : "wrong communicator");
    MPI_Barrier(MPI_COMM_SELF);
}

static void fail_with(MPI_Comm_errhandler_function *function) {
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    if (function) MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (rank == 1 && MPI_Send(data, 1, MPI_INT, 7, 0, WORLD) == MPI_SUCCESS) abort();
}

static void handler_aborts(void) {
    fail_with(abort_on_error);
    MPI_Barrier(WORLD);
}

static void handler_returns(void) {
    fail_with(report_error);
    MPI_Barrier(WORLD);
}

// These three do as an interpreter does with an exception that nothing catches.
static void then_finalize(void) {
    fail_with(NULL);
    if (rank == 0) MPI_Barrier(WORLD);
}

static void then_exit(void) {
    fail_with(NULL);
    if (rank == 1) exit(1);
    MPI_Barrier(WORLD);
}

static void then_hang(void) {
    fail_with(NULL);
    if (rank == 1) pause();
    MPI_Barrier(WORLD);
}

static int wait_at_end(MPI_Comm comm, int key, void *value, void *extra) { return MPI_Wait(&late, MPI_STATUS_IGNORE); }

static int send_at_end(MPI_Comm comm, int key, void *value, void *extra) {
    return MPI_Sendrecv_replace(data, 1, MPI_SHORT, 1 - rank, 1, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
}

static int free_inner(MPI_Comm comm, int key, void *inner, void *extra) { return MPI_Comm_free(inner); }

static void attach(MPI_Comm comm, MPI_Comm_delete_attr_function *callback, void *value) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    MPI_Comm_set_attr(comm, key, value);
}

static void at_finalize(void) {
    if (rank == 0) MPI_Isend(&rank, 1, MPI_INT, 1, 0, WORLD, &late);
    else MPI_Irecv(&data[1], 1, MPI_INT, 0, 0, WORLD, &late);
    attach(MPI_COMM_SELF, send_at_end, NULL);
    attach(MPI_COMM_SELF, wait_at_end, NULL);
}

static void inner_comm(void) {
    static MPI_Comm outer, inner;
    MPI_Comm_dup(WORLD, &outer);
    MPI_Comm_dup(outer, &inner);
    attach(outer, free_inner, &inner);
    MPI_Comm_free(&outer);
}

// query waits for more requests than the call in which it runs.
static int query(void *state, MPI_Status *status) {
    MPI_Request requests[40];
    for (int i = 0; i < 40; i++) requests[i] = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_SELF, requests);
    MPI_Waitall(40, requests, MPI_STATUSES_IGNORE);
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *state) { return MPI_SUCCESS; }
static int cancel(void *state, int complete) { return MPI_SUCCESS; }

static void generalised(void) {
    MPI_Request requests[2];
    MPI_Grequest_start(query, release, cancel, NULL, &requests[0]);
    MPI_Grequest_complete(requests[0]);
    if (rank == 0) MPI_Isend(data, 1, MPI_INT, 1, 0, WORLD, &requests[1]);
    else MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void add(void *in, void *sum, int *length, MPI_Datatype *type) {}

static void make_handles(int frees) {
    MPI_Group all, none;
    MPI_Datatype pair;
    MPI_Op sum;
    MPI_Request request;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 0, data, &none); // which is MPI_GROUP_EMPTY
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Op_create(add, 1, &sum);
    MPI_Send_init(data, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    if (!frees) return;
    MPI_Group_free(&all);
    PMPI_Type_free(&pair);
    MPI_Op_free(&sum);
    MPI_Request_free(&request);
}

static void leaks(void) {
    for (int step = 0; step < 10; step++) make_handles(step >= 3);
}

static void no_leaks(void) {
    for (int step = 0; step < 10; step++) make_handles(1);
}

static void bypass(void) {
    MPI_Comm comm;
    PMPI_Comm_dup(WORLD, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
#define CASE(name) \
    if (strcmp(argv[1], #name) == 0) name()
    CASE(too_small);
    CASE(too_small_in_wait);
    CASE(too_many_in_alltoallv);
    CASE(lock_within_fence);
    CASE(unrecorded_call);
    CASE(hoard);
    CASE(handler_aborts);
    CASE(handler_returns);
    CASE(then_finalize);
    CASE(then_exit);
    CASE(then_hang);
    CASE(at_finalize);
    CASE(inner_comm);
    CASE(generalised);
    CASE(leaks);
    CASE(no_leaks);
    CASE(bypass);
    MPI_Finalize();
}
