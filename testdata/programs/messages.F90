! Wildcard, non-blocking and split-communicator traffic through each Fortran binding:
! compile with -DF08, -DMODULE, or neither for mpif.h. Each payload starts with its
! sender, receiver, tag and bytes, which the receivers write to truth.csv in turn.
program messages
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#ifdef F08
  type(MPI_Comm) :: reversed
  type(MPI_Request) :: requests(3)
#else
#ifndef MODULE
  include 'mpif.h'
#endif
  integer :: reversed, requests(3)
#endif
  integer, asynchronous :: out(64), in(64, 2)
  integer :: me, ranks, next, previous, i, n, which, error, notes(4, 16), noted = 0, total(1)
  logical :: done

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  next = mod(me + 1, ranks)
  previous = mod(me + ranks - 1, ranks)

  if (me == 0) then
    do i = 1, ranks - 1
      call MPI_Recv(in(:, 1), 64, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      call note(1)
    end do
  else
    call fill(0, me)
    call MPI_Send(out, n, MPI_INTEGER, 0, me, MPI_COMM_WORLD, error)
  end if
  call MPI_Barrier(MPI_COMM_WORLD, error)

  call MPI_Irecv(in(:, 1), 64, MPI_INTEGER, MPI_ANY_SOURCE, 10, MPI_COMM_WORLD, requests(1), error)
  call MPI_Irecv(in(:, 2), 64, MPI_INTEGER, next, 11, MPI_COMM_WORLD, requests(2), error)
  call fill(next, 10)
  call MPI_Isend(out, n, MPI_INTEGER, next, 10, MPI_COMM_WORLD, requests(3), error)
  done = .false.
  do while (.not. done)
    call MPI_Test(requests(3), done, MPI_STATUS_IGNORE, error)
  end do
  call fill(previous, 11)
  call MPI_Ssend(out, n, MPI_INTEGER, previous, 11, MPI_COMM_WORLD, error)
  call MPI_Waitany(1, requests(2:2), which, MPI_STATUS_IGNORE, error)
  call note(2)
  call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
  call note(1)

  call MPI_Comm_split(MPI_COMM_WORLD, 0, -me, reversed, error)
  call fill(next, 20)
  call MPI_Sendrecv(out, n, MPI_INTEGER, ranks - 1 - next, 20, in(:, 1), 64, MPI_INTEGER, MPI_ANY_SOURCE, 20, &
                    reversed, MPI_STATUS_IGNORE, error)
  call note(1)
  call MPI_Comm_free(reversed, error)

  out(1) = me
  call MPI_Allreduce(out, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (total(1) /= ranks * (ranks - 1) / 2) error stop 'wrong sum'
  do i = 0, ranks - 1
    if (i == me) then
      open (7, file='truth.csv', position='append')
      if (me == 0) write (7, '(a)') 'src,dst,tag,bytes'
      write (7, '(i0, ",", i0, ",", i0, ",", i0)') notes(:, 1:noted)
      close (7)
    end if
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)

contains
  subroutine fill(to, tag)
    integer, intent(in) :: to, tag
    n = 4 + me + tag
    out(1:4) = [me, to, tag, 4 * n]
  end subroutine

  subroutine note(column)
    integer, intent(in) :: column
    noted = noted + 1
    notes(:, noted) = in(1:4, column)
  end subroutine
end program
