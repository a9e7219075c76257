! Calls whose places a test knows by the comments at the ends of their lines.
module halo
  implicit none
  include 'mpif.h'
contains
  subroutine exchange()
    integer :: error
    call MPI_Barrier(MPI_COMM_WORLD, error) ! wrapper
  end subroutine
end module

program ocean
  use halo
  integer :: error
  call MPI_Init(error) ! program
  call exchange() ! first caller
  call exchange() ! second caller
  call MPI_Finalize(error)
end program
