/* react STEPS: rank 1 spends longer in chemistry, and prints how much.
   react STEPS threads: four threads compute for 30% of the time. react STEPS timer: the program profiles itself. */
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static volatile double sink = 1;

/* The time passes in the C library, whose callers the samples must find. */
#define COMPUTE(seconds)                                                            \
    for (double end = omp_get_wtime() + (seconds); omp_get_wtime() < end;)          \
        for (int i = 0; i < 100; i++) sink = exp(-sink)

__attribute__((noipa)) static void diffuse(void) { COMPUTE(0.02); }
__attribute__((noipa)) static void chemistry(double seconds) { COMPUTE(seconds); } // slow

__attribute__((noipa)) static void forces(void) {
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num() == 2) COMPUTE(0.02);
    else if (omp_get_thread_num() == 0) COMPUTE(0.006);
}

static volatile sig_atomic_t ticks;
static void tick(int number) { ticks++; }

int main(int argc, char **argv) {
    int level, rank;
    const char *mode = argc > 2 ? argv[2] : "";
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(mode, "timer") == 0) {
        signal(SIGPROF, tick);
        setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    }
    double spent = 0, total;
    for (int step = 0; step < atoi(argv[1]); step++) {
        if (strcmp(mode, "threads") == 0) {
            forces();
            COMPUTE(0.01);
        } else {
            diffuse();
            spent -= MPI_Wtime();
            chemistry(rank == 1 ? 0.06 : 0.005);
            spent += MPI_Wtime();
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    spent = rank == 1 ? spent : -spent;
    MPI_Reduce(&spent, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%f %d\n", total, ticks);
    return MPI_Finalize();
}
