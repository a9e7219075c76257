/* allreduce COUNT [smooth|noisy|uniform REPEATS]: float allreduces, each compared with one in doubles.
 * Rank 0 prints "NAME largest-error same-bits" for each or, given REPEATS, the least seconds of a sum. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
static int me, count;
static float *data, *result;

static void compare(const char *name, MPI_Op op, int in_place) {
    double *exact = malloc(count * sizeof *exact), error = 0;
    float *first = malloc(count * sizeof *first);
    for (int i = 0; i < count; i++) exact[i] = data[i], result[i] = in_place ? data[i] : NAN;
    MPI_Allreduce(MPI_IN_PLACE, exact, count, MPI_DOUBLE, op, WORLD);
    MPI_Allreduce(in_place ? MPI_IN_PLACE : data, result, count, MPI_FLOAT, op, WORLD);
    for (int i = 0; i < count; i++)
        if (!(fabs(result[i] - exact[i]) <= error)) error = isnan(result[i]) ? INFINITY : fabs(result[i] - exact[i]);
    memcpy(first, result, count * sizeof *first);
    MPI_Bcast(first, count, MPI_FLOAT, 0, WORLD);
    int same = memcmp(first, result, count * sizeof *first) == 0;
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, WORLD);
    if (me == 0) printf("%s %g %d\n", name, error, same);
    free(exact);
    free(first);
}

static void time_sums(int repeats) {
    double best = INFINITY;
    while (repeats--) {
        MPI_Barrier(WORLD);
        double start = MPI_Wtime();
        MPI_Allreduce(data, result, count, MPI_FLOAT, MPI_SUM, WORLD);
        MPI_Barrier(WORLD);
        best = fmin(best, MPI_Wtime() - start);
    }
    if (me == 0) printf("seconds %.9f\n", best);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    count = atoi(argv[1]);
    const char *kind = argc > 2 ? argv[2] : "noisy";
    data = malloc(count * sizeof *data), result = malloc(count * sizeof *result);
    srand48(me);
    for (int i = 0; i < count; i++) {
        double x = 2 * M_PI * (i + 101 * me), waves = sin(x / 4096) + 0.5 * sin(x / 1000) + 0.25 * sin(x / 333);
        data[i] = kind[0] == 'u' ? drand48() : kind[0] == 'n' ? waves + (2 * drand48() - 1) * 1e-3 : waves;
    }
    if (argc > 3) {
        time_sums(atoi(argv[3]));
    } else {
        compare("sum", MPI_SUM, 0);
        compare("max", MPI_MAX, 0);
        compare("min-in-place", MPI_MIN, 1);
        compare("sum-in-place", MPI_SUM, 1);
        compare("product", MPI_PROD, 0);
    }
    MPI_Finalize();
    return 0;
}
