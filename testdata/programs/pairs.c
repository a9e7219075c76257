/* Adds up the energy of all pairs of particles, step after step.
 * By default each rank has a block of particles. With the argument "cyclic", they are dealt out in turn. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { PARTICLES = 4000, STEPS = 40 };

static double position[PARTICLES];

/* Each pair is counted once, so an early particle has more partners than a late one. */
static double energy_of(int i) {
    double energy = 0;
    for (int j = i + 1; j < PARTICLES; j++) {
        energy += 1 / (position[j] - position[i]);
    }
    return energy;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int cyclic = argc > 1 && strcmp(argv[1], "cyclic") == 0;
    double total = 0;
    for (int step = 0; step < STEPS; step++) {
        double own = 0;
        for (int i = 0; i < PARTICLES; i++) {
            position[i] = i * (1.0 + step);
        }
        for (int i = 0; i < PARTICLES; i++) {
            int owner = cyclic ? i % ranks : i * ranks / PARTICLES;
            if (owner == rank) {
                own += energy_of(i);
            }
        }
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("energy %.3f\n", total);
    }
    MPI_Finalize();
}
