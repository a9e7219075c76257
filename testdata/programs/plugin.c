/* With -DHOST, a program without MPI that loads a plug-in, as Python does. Otherwise the plug-in. */
#ifdef HOST
#include <dlfcn.h>

int main(int argc, char **argv) {
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : 0;
    return plugin ? ((int (*)(void))dlsym(plugin, "run"))() : 2;
}
#else
#include <mpi.h>
#include <stdio.h>

int run(void) {
    int one = 1, ranks;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d ranks\n", ranks);
    /* The recorder must find the MPI's way to the handler, although the MPI is private to the plug-in. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(&one, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD) == MPI_SUCCESS) return 1;
    return MPI_Finalize() != MPI_SUCCESS;
}
#endif
