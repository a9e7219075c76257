// Reads that end after their call has returned, of a file with 300 bytes. Usage: short_reads, on 1 rank.
#include <mpi.h>

int main(int argc, char **argv) {
    static char data[2][1000];
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 0, data[0], 300, MPI_BYTE, MPI_STATUS_IGNORE);

    MPI_File_iread_at(file, 0, data[0], 200, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_iread_at_all(file, 0, data[0], 200, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 0, data[0], 200, MPI_BYTE);
    MPI_File_read_at_all_end(file, data[0], MPI_STATUS_IGNORE);

#ifndef OPEN_MPI // whose own I/O layer never completes these
    MPI_File_read_at_all_begin(file, 100, data[0], 1000, MPI_BYTE);
    MPI_File_read_at_all_end(file, data[0], MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 250, data[1], 1000, MPI_BYTE, &request);
    for (int i = 0; i < 10000; i++) MPI_Barrier(MPI_COMM_SELF); // after which the read's row is far behind
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif

    MPI_File_close(&file);
    MPI_Finalize();
}
