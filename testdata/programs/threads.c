/* threads ROUNDS: four threads a rank exchange messages at once, each under its own tag. */
#include <pthread.h>
#include <unistd.h>

#include "truth.h"

enum { THREADS = 4 };
static struct notes notes[THREADS];
static int rounds;

static void *exchange(void *list) {
    int tag = (struct notes *)list - notes, next = (me + 1) % ranks, done;
    payload in, out;
    for (int i = 0; i < rounds; i++) {
        MPI_Request r[2];
        int n = fill(out, next, tag, i % 400);
        if (i % 3 == 0) {
            MPI_Sendrecv(out, n, MPI_INT, next, tag, in, CAPACITY, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Irecv(in, CAPACITY, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &r[0]);
            MPI_Isend(out, n, MPI_INT, next, tag, MPI_COMM_WORLD, &r[1]);
            while (i % 3 == 1 && (MPI_Test(&r[0], &done, MPI_STATUS_IGNORE), !done)) usleep(20);
            MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
        }
        note(list, in);
    }
    return NULL;
}

/* This thread stays blocked while the others write far past its row. */
static void *linger(void *unused) {
    MPI_Recv(NULL, 0, MPI_INT, me, THREADS, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE) MPI_Abort(MPI_COMM_WORLD, 3);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    rounds = atoi(argv[1]);
    pthread_t threads[THREADS], lingering;
    pthread_create(&lingering, NULL, linger, NULL);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, exchange, &notes[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    MPI_Send(NULL, 0, MPI_INT, me, THREADS, MPI_COMM_WORLD);
    pthread_join(lingering, NULL);
    memcpy(notes[THREADS - 1].rows[notes[THREADS - 1].count++], (int[]){me, me, THREADS, 0}, sizeof(int[4]));
    write_truth(notes, THREADS);
    MPI_Finalize();
    return 0;
}
