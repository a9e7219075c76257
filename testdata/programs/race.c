/* race SLOW: workers report to rank 0, which hands the one job to whoever is first.
 * The worker of rank SLOW is held up, as the machine's noise would do now and then. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum { READY, JOB, RESULT };

int collect(int workers) {
    int winner = 0;
    for (int i = 0; i < workers; i++) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, READY, MPI_COMM_WORLD, &status);
        if (i == 0) winner = status.MPI_SOURCE;
    }
    return winner;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, size, winner = 0, value = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0) {
        winner = collect(size - 1);
    } else {
        if (argc > 1 && rank == atoi(argv[1])) sleep(1);
        MPI_Send(NULL, 0, MPI_INT, 0, READY, MPI_COMM_WORLD);
    }
    MPI_Bcast(&winner, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Send(&value, 1, MPI_INT, winner, JOB, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_INT, winner, RESULT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == winner) {
        MPI_Recv(&value, 1, MPI_INT, 0, JOB, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(&value, 1, MPI_INT, 0, RESULT, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
