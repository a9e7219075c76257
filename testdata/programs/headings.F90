! With the module mpi, gfortran gives the first call and the last the line of this heading.
program headings
  use mpi
  implicit none
  integer :: error, i, total
  call MPI_Init(error)
  do i = 1, 30
    call MPI_Allreduce(i, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
