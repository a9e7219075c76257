! Rank 1 spends longer in chemistry, and rank 0 prints how much.
module kinetics
  implicit none
  real(8), volatile :: sink = 1, ones(500) = 1
contains
  subroutine diffuse(seconds)
    real(8) :: seconds, began
    began = now()
    do while (now() < began + seconds); sink = sum(cos(sink * ones)) / 500; end do
  end subroutine

  subroutine chemistry(seconds)
    real(8) :: seconds, began
    began = now()
    do while (now() < began + seconds); sink = sum(exp(-sink * ones)) / 500; end do ! slow
  end subroutine

  real(8) function now()
    integer(8) :: count, rate
    call system_clock(count, rate)
    now = real(count, 8) / rate
  end function
end module

program react
  use kinetics
  use mpi
  implicit none
  integer :: rank, step, error
  real(8) :: spent = 0, total
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 20
    call diffuse(0.02d0)
    spent = spent - now()
    call chemistry(merge(0.06d0, 0.005d0, rank == 1))
    spent = spent + now()
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  call MPI_Reduce(merge(spent, -spent, rank == 1), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD, error)
  if (rank == 0) print *, total, 0
  call MPI_Finalize(error)
end program
