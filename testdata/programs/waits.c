/* waits CASE, on 3 ranks: programs in which it matters who waits for whom. Some are legal, and the others hang. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
static int me, in[8], out[8], ones[] = {1, 1, 1}, places[] = {0, 1, 2};

static void send_to(int rank, int tag) { MPI_Send(out, 1, MPI_INT, rank, tag, WORLD); }
static void receive_from(int rank, int tag) { MPI_Recv(in, 1, MPI_INT, rank, tag, WORLD, MPI_STATUS_IGNORE); }

static void empty_gather(void) {
    int counts[] = {1, 0, 1};
    if (me == 1) receive_from(0, 0);
    MPI_Gatherv(out, counts[me], MPI_INT, in, counts, places, MPI_INT, 0, WORLD);
    if (me == 0) send_to(1, 0);
}

static void empty_broadcast(void) {
    if (me == 0) receive_from(1, 0);
    MPI_Bcast(out, 0, MPI_INT, 0, WORLD);
    if (me == 1) send_to(0, 0);
}

static void no_bytes(void) { MPI_Bcast(out, 0, MPI_INT, 0, WORLD); }
static void exchange(void) { MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, WORLD); }
static void scatter_sums(void) { MPI_Reduce_scatter(out, in, ones, MPI_INT, MPI_SUM, WORLD); }

static void split(void) {
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, me, &comm);
    MPI_Comm_free(&comm);
}

// Ranks 1 and 2 send to a receive from any source, each in its own round.
static void rounds(void (*between)(void)) {
    for (int sender = 1; sender <= 2; sender++) {
        if (me == 0) receive_from(MPI_ANY_SOURCE, 0);
        if (me == sender) send_to(0, 0);
        between();
    }
}

static void after_ssend(void) {
    if (me == 0) receive_from(MPI_ANY_SOURCE, 0), receive_from(MPI_ANY_SOURCE, 0);
    if (me == 1) MPI_Ssend(out, 1, MPI_INT, 0, 0, WORLD), send_to(2, 1);
    if (me == 2) receive_from(1, 1), send_to(0, 0);
}

static MPI_Win new_window(void) {
    int *memory;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    return window;
}

// Rank 0 holds a lock until it has slept, or else across a barrier that rank 1 needs the lock to reach.
static void hold_lock(int briefly) {
    MPI_Win window = new_window();
    if (me == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(WORLD);
    if (me == 0 && briefly) usleep(500000), MPI_Win_unlock(0, window);
    if (me == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_free(&window);
}

// Ranks 0 and 1 expose their memory to each other, or only rank 1 does. Neither makes an access.
static void wait_for_origin(int both) {
    MPI_Group all, other;
    MPI_Win window = new_window();
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, (int[]){me == 0}, &other);
    if (me == 1 || (me == 0 && both)) {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
    }
    MPI_Barrier(WORLD);
}

static void only_probe(void) {
    MPI_Message message;
    if (me == 0) MPI_Ssend(out, 1, MPI_INT, 1, 0, WORLD);
    if (me == 1) MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void residual(void) { MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD); }
static void energy(void) { MPI_Allreduce(out, in + 1, 1, MPI_INT, MPI_SUM, WORLD); }

static void early_break(void) {
    for (int step = 0; step < 4; step++) {
        for (int pass = 0; pass < 3 - (me == 2 && step == 1); pass++) residual();
        energy();
    }
}

static void early_close(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    if (me != 0) MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    MPI_File_close(&file);
}

#define CASE(name) if (!strcmp(argv[1], name))

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    CASE("empty-gather") empty_gather();
    CASE("empty-broadcast") empty_broadcast();
    CASE("rounds-of-no-bytes") rounds(no_bytes);
    CASE("rounds-of-splits") rounds(split);
    CASE("rounds-of-exchanges") rounds(exchange);
    CASE("rounds-of-sums") rounds(scatter_sums);
    CASE("after-ssend") after_ssend();
    CASE("brief-lock") hold_lock(1);
    CASE("kept-lock") hold_lock(0);
    CASE("waits-for-each-other") wait_for_origin(1);
    CASE("absent-origin") wait_for_origin(0);
    CASE("only-probed") only_probe();
    CASE("early-break") early_break();
    CASE("early-close") early_close();
    MPI_Finalize();
    return 0;
}
