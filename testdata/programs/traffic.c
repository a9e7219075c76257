/* On 3 ranks, traffic that is not messages: one-sided epochs of each kind, file access, and neighbourhood collectives. */
#include <mpi.h>

static int me, next, previous;
static double out[64], in[64];

/* The window's ranks run backwards, so that they are not the world's. */
static int place(int world_rank) { return 2 - world_rank; }

static void one_sided(void) {
    MPI_Comm backwards;
    MPI_Group everyone, target, origin;
    MPI_Win window;
    MPI_Request r;
    double *memory;
    long one = 1, old;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &backwards);
    MPI_Win_allocate(sizeof out, sizeof *out, MPI_INFO_NULL, backwards, &memory, &window);

    MPI_Win_fence(0, window);
    MPI_Put(out, 4, MPI_DOUBLE, place(next), 0, 4, MPI_DOUBLE, window);
    MPI_Put(out, 4, MPI_DOUBLE, MPI_PROC_NULL, 0, 4, MPI_DOUBLE, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Accumulate(out, 2, MPI_DOUBLE, 0, 8, 2, MPI_DOUBLE, MPI_SUM, window);
    MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 16, MPI_SUM, window);
    MPI_Rget(in, 1, MPI_DOUBLE, 0, 20, 1, MPI_DOUBLE, window, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    MPI_Win_unlock(0, window);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    MPI_Group_incl(everyone, 1, &previous, &target);
    MPI_Group_incl(everyone, 1, &next, &origin);
    MPI_Win_post(origin, 0, window);
    MPI_Win_start(target, 0, window);
    MPI_Get(in, 16, MPI_DOUBLE, place(previous), 0, 16, MPI_DOUBLE, window);
    MPI_Win_complete(window);
    for (int ended = 0; me == 0 && !ended;) MPI_Win_test(window, &ended);
    if (me != 0) MPI_Win_wait(window);
    MPI_Win_free(&window);
    MPI_Comm_free(&backwards);
}

/* Each rank writes 160 bytes behind a head of 64, and asks for more than the file's last 24. */
static void files(void) {
    MPI_File file;
    MPI_Request r;
    MPI_File_open(MPI_COMM_WORLD, "a \"field\".dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 64, MPI_DOUBLE, MPI_DOUBLE, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 20 * me, out, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_seek(file, 20 * me + 10, MPI_SEEK_SET);
    MPI_File_write_all(file, out, 6, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_iwrite(file, out, 4, MPI_DOUBLE, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_at_all(file, 0, in, 5, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 57, in, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* A line with open ends, and a graph in which each rank sends its successor one double more than its own number. */
static void neighbours(void) {
    MPI_Comm line, ring;
    int sent = me + 1, received = previous + 1, start = 0, weight = 1;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 5, MPI_DOUBLE, in, 5, MPI_DOUBLE, line);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &weight, 1, &next, &weight, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_alltoallv(out, &sent, &start, MPI_DOUBLE, in, &received, &start, MPI_DOUBLE, ring);
    MPI_Comm_free(&line);
    MPI_Comm_free(&ring);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    next = (me + 1) % 3, previous = (me + 2) % 3;
    one_sided();
    files();
    neighbours();
    return MPI_Finalize();
}
