// Calls whose places a test knows by the comments at the ends of their lines.
#include <mpi.h>

namespace solver {
struct Grid {
    int value = 0;
    __attribute__((noinline)) void exchange();
    __attribute__((always_inline)) void sum() {
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // inlined
    }
};

void Grid::exchange() {
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); // wrapper
    value++;
}
} // namespace solver

__attribute__((noinline)) static void predict(solver::Grid &grid) {
    grid.exchange(); // first caller
    grid.value += 2;
}

__attribute__((noinline)) static void correct(solver::Grid &grid) {
    grid.exchange(); // second caller
    grid.value += 3;
}

int main(int argc, char **argv) {
    solver::Grid grid;
    MPI_Init(&argc, &argv);
    for (int pass = 0; pass < 3 + argc; pass++) {
        predict(grid);
        correct(grid);
        grid.sum();
    }
    MPI_Finalize();
    return grid.value < 0;
}
