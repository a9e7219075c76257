// A plugin for "jobs reload". Both builds have their call at the same offset.
#include <mpi.h>

int run(void) {
#ifdef FIRST
    return 1 + MPI_Barrier(MPI_COMM_WORLD); // first
#else
    return 2 + MPI_Barrier(MPI_COMM_WORLD); // second
#endif
}
