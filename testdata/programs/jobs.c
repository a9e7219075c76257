// Small jobs that try how a recording is kept. The first argument names the case.
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

static pthread_barrier_t turn;

static void *receive(void *unused) {
    pthread_barrier_wait(&turn);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return unused;
}

static void *probe_twice(void *unused) {
    for (volatile int i = 0; i < 2; i++) { // both calls have one site
        int found;
        if (i > 0) pthread_barrier_wait(&turn);
        MPI_Iprobe(0, 1, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        if (i == 0) pthread_barrier_wait(&turn);
    }
    return unused;
}

// beside_thread makes many calls between another thread's first record and its change of that record.
static void beside_thread(void *(*thread)(void *)) {
    pthread_t other;
    pthread_create(&other, NULL, thread, NULL);
    pthread_barrier_wait(&turn);
    usleep(20000);
    for (int i = 0; i < 3000; i++) MPI_Barrier(MPI_COMM_WORLD);
    if (thread == receive) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    else pthread_barrier_wait(&turn);
    pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    int me, size, x = 0, y;
    MPI_Comm world = MPI_COMM_WORLD, other;
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &y);
    MPI_Comm_rank(world, &me);
    MPI_Comm_size(world, &size);

    CASE("ring") { // PASSES: 3 events each, and 4 beside them
        MPI_Comm_split(world, 0, -me, &other);
        for (int i = 0; i < atoi(argv[2]); i++) {
            MPI_Sendrecv(&x, 1, MPI_INT, (me + 1) % size, 1, &y, 1, MPI_INT, (me + size - 1) % size, 1, world, MPI_STATUS_IGNORE);
            MPI_Allreduce(&x, &y, 1, MPI_INT, MPI_SUM, other);
        }
        MPI_Comm_free(&other);
    }
    CASE("absent") { // rank 2 joins the wrong barrier
        MPI_Comm_split(world, 0, -me, &other);
        MPI_Barrier(me == 2 ? world : other);
    }
    CASE("epoch") { // no fence completes the put
        MPI_Win window;
        MPI_Win_create(&x, sizeof x, sizeof x, MPI_INFO_NULL, world, &window);
        MPI_Win_fence(0, window);
        MPI_Put(&y, 1, MPI_INT, me, 0, 1, MPI_INT, window);
        MPI_Win_free(&window);
    }
    CASE("reload") { // PLUGIN...: each is unloaded before the next is loaded
        for (int i = 2; i < argc; i++) {
            void *plugin = dlopen(argv[i], RTLD_NOW);
            ((int (*)(void))dlsym(plugin, "run"))();
            dlclose(plugin);
        }
    }
    CASE("files") { // FOLDER PATH...: opens files from another folder
        if (chdir(argv[2]) != 0) return 1;
        for (int i = 3; i < argc; i++) {
            MPI_File file;
            MPI_File_open(world, argv[i], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
            MPI_File_close(&file);
        }
    }
    CASE("threads") {
        pthread_barrier_init(&turn, NULL, 2);
        beside_thread(receive);
        beside_thread(probe_twice);
    }
    CASE("spawn") MPI_Comm_spawn(argv[0], (char *[]){"ring", "2", NULL}, size, MPI_INFO_NULL, 0, world, &other, MPI_ERRCODES_IGNORE);
    MPI_Finalize();
    return 0;
}
