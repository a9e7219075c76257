// Jobs that run or hang until they are ended. Usage: alive CASE. Those whose names start with "thread" ask for MPI_THREAD_MULTIPLE.
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, next, data[64], other[64];

// busy has no fault. Each rank is often in a call that may wait, while its partner is in one too.
static void busy(void) {
    for (int step = 0, done = 0; !done; step++) {
        MPI_Request requests[2];
        MPI_Comm comm;
        int found = 0;
        MPI_Comm_dup(WORLD, &comm);
        for (int i = 0; i < 20; i++) {
            MPI_Irecv(other, 64, MPI_INT, MPI_ANY_SOURCE, 0, comm, &requests[0]);
            MPI_Send(data, 1 + (step + i) % 64, MPI_INT, next, 0, comm);
            MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        }
        MPI_Ibarrier(WORLD, &requests[1]);
        while (!found) MPI_Test(&requests[1], &found, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
        done = access("go", F_OK) == 0;
        MPI_Bcast(&done, 1, MPI_INT, step % size, WORLD);
        usleep(step < 2000 ? 1000 : 100000); // so that a slow reader can keep up
    }
}

static void compute(double seconds) {
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) continue;
}

// poll has rank 0 wait for a barrier or a message, while rank 1 waits for a message from rank 0.
static void poll(int nap, double work) {
    MPI_Request barrier, none = MPI_REQUEST_NULL;
    int found;
    if (rank == 1) MPI_Recv(data, 1, MPI_INT, 0, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Iprobe(0, 4, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE); // which is no part of the loop
    MPI_Ibarrier(WORLD, &barrier);
    for (;;) {
        MPI_Iprobe(1, 5, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Test(&none, &found, MPI_STATUS_IGNORE);
        MPI_Test(&barrier, &found, MPI_STATUS_IGNORE);
        if (nap) usleep(nap);
        if (work) compute(work);
    }
}

static void two_polls(void) { poll(0, 0); }
static void sleepy_polls(void) { poll(10000, 0); }
static void polls_in_work(void) { poll(0, 0.01); }

// long_polls ends once the file is there.
static void long_polls(void) {
    MPI_Request barrier;
    while (rank == 1 && access("go", F_OK) != 0) usleep(1000);
    MPI_Ibarrier(WORLD, &barrier);
    for (int done = 0, found; !done; usleep(100)) {
        MPI_Iprobe(1, 5, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    }
}

static void receive(void) { MPI_Recv(data, 1, MPI_INT, next, 0, WORLD, MPI_STATUS_IGNORE); }

static void *send_late(void *unused) {
    sleep(1000);
    MPI_Send(other, 1, MPI_INT, next, 0, WORLD);
    return unused;
}

static void thread_late(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, send_late, NULL);
    receive();
}

static void *leave(void *unused) { pthread_exit(unused); }

static void thread_gone(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, leave, NULL);
    pthread_join(thread, NULL);
    receive();
}

static void thread_team_idle(void) {
#pragma omp parallel num_threads(2)
    usleep(1000);
    receive();
}

static void thread_team_late(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        receive();
        send_late(NULL);
    }
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, strncmp(argv[1], "thread", 6) == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
#define CASE(name) \
    if (strcmp(argv[1], #name) == 0) name()
    CASE(busy);
    CASE(two_polls);
    CASE(sleepy_polls);
    CASE(polls_in_work);
    CASE(long_polls);
    CASE(thread_late);
    CASE(thread_gone);
    CASE(thread_team_idle);
    CASE(thread_team_late);
    MPI_Finalize();
}
