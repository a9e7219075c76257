// trouble HOW: runs that end badly, or that strain a tracer. Each rank first writes its process id to pid-RANK.
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <string>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int me, ranks, x = 0, flag = 0;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &me);
    MPI_Comm_size(world, &ranks);
    std::ofstream("pid-" + std::to_string(me)) << getpid();
    MPI_Barrier(world);
    const int next = (me + 1) % ranks;
    const std::string how = argv[1];
    MPI_Request r[2];

    if (how == "cycle" && me == 0) {
        MPI_Recv(&x, 1, MPI_INT, next, 0, world, MPI_STATUS_IGNORE);
    } else if (how == "cycle" && me == 1) {
        MPI_Irecv(&x, 1, MPI_INT, next, 0, world, &r[0]);
        MPI_Isend(&x, 1, MPI_INT, MPI_PROC_NULL, 0, world, &r[1]);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
    } else if (how == "cycle") {
        MPI_Ssend(&x, 1, MPI_INT, next, 1, world);
    } else if (how == "polling-cycle") {
        MPI_Irecv(&x, 1, MPI_INT, next, 0, world, &r[0]);
        while (!flag) MPI_Test(&r[0], &flag, MPI_STATUS_IGNORE);
    } else if (how == "spin") {
        while (me == 1) usleep(1000);
        MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, world);
    } else if (how == "abort") {
        if (me == 1) usleep(1000000), MPI_Abort(world, 7), pause(); // MPICH 5 returns from it, and is killed later
        MPI_Barrier(world);
    } else if (how == "polls") {
        MPI_Irecv(&x, 1, MPI_INT, me, 0, world, &r[0]);
        r[1] = MPI_REQUEST_NULL;
        for (int i = 0; i < 20000; i++) {
            MPI_Test(&r[i % 2], &flag, MPI_STATUS_IGNORE);
            MPI_Iprobe(me, 1 + i % 1000, world, &flag, MPI_STATUS_IGNORE);
        }
        MPI_Send(&flag, 1, MPI_INT, me, 0, world);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    } else if (how == "endless" || how == "no-room") {
        const rlimit room = {200000, 200000};
        if (how == "no-room") setrlimit(RLIMIT_FSIZE, &room);
        for (int i = 0; how == "endless" || i < 20000; i++) {
            MPI_Sendrecv(&i, 1, MPI_INT, me, 0, &x, 1, MPI_INT, me, 0, world, MPI_STATUS_IGNORE);
            if (how == "endless" && i % 200 == 0) usleep(2000); // which keeps the trace short
        }
    }
    if (me == 0) std::cout << "done " << x << std::endl;
    MPI_Finalize();
    if (how != "exit") return 0;
    // A launcher kills the job at the first failing status, so no rank leaves while another is in MPI.
    std::ofstream("finalized-" + std::to_string(me));
    for (int rank = 0; rank < ranks; rank++)
        while (access(("finalized-" + std::to_string(rank)).c_str(), F_OK) != 0) usleep(1000);
    return 5;
}
