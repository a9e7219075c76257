/* Correct programs for three ranks, in which rank 1 is only slow. It waits until the file "go" exists. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static void dawdle(int rank) {
    while (rank == 1 && access("go", F_OK) != 0) usleep(10000);
}

/* Rank 2 takes no part in making the communicator. */
static void make_group(int rank) {
    int value = 0;
    MPI_Group all, pair;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){0, 1}, &pair);
    dawdle(rank);
    if (rank < 2) {
        MPI_Comm_create_group(MPI_COMM_WORLD, pair, 0, &comm);
        MPI_Comm_free(&comm);
    }
    if (rank == 0) MPI_Send(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
    if (rank == 2) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Group_free(&pair);
    MPI_Group_free(&all);
}

/* Rank 0's buffered send needs no receive. */
static void send_buffered(int rank) {
    static char buffer[4096];
    int value = 0, answer;
    MPI_Request requests[2];
    MPI_Buffer_attach(buffer, sizeof buffer);
    dawdle(rank);
    if (rank == 0) {
        MPI_Ibsend(&value, 1, MPI_INT, 2, 1, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&answer, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Send(&value, 1, MPI_INT, 2, 2, MPI_COMM_WORLD);
    }
    if (rank == 1) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int tag = 2; rank == 2 && tag > 0; tag--) MPI_Recv(&value, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "group") == 0) make_group(rank);
    else send_buffered(rank);
    MPI_Finalize();
}
