/* Sums 32,768 floats of about 1e-5, as gradients or residuals are. Rank 0 prints the largest error. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 32768 };
static float data[COUNT], sums[COUNT];

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < COUNT; i++) data[i] = 1e-5f * (1.5f + sinf(i * 0.7f));
    MPI_Allreduce(data, sums, COUNT, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    double error = 0;
    for (int i = 0; i < COUNT; i++) error = fmax(error, fabs(sums[i] - (double)ranks * data[i]));
    if (rank == 0) printf("%g\n", error);
    MPI_Finalize();
    return 0;
}
