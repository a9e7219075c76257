! Windows whose memory is a TYPE(C_PTR), for which "use mpi" has functions of their own.
program window
  use mpi
  use iso_c_binding
  implicit none
  integer :: error, win, me, size, value(1) = 0
  type(c_ptr) :: base
  integer(mpi_address_kind) :: bytes = 64, at = 0
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, me, error)
  call mpi_comm_size(mpi_comm_world, size, error)
  call mpi_win_allocate(bytes, 4, mpi_info_null, mpi_comm_world, base, win, error)
  call mpi_win_fence(0, win, error)
  call mpi_put(value, 1, mpi_integer, mod(me + 1, size), at, 1, mpi_integer, win, error)
  call mpi_win_fence(0, win, error)
  call mpi_win_free(win, error)
  call mpi_win_allocate_shared(bytes, 4, mpi_info_null, mpi_comm_world, base, win, error)
  call mpi_win_free(win, error)
  call mpi_finalize(error)
end
