! The callback of an attribute frees a second communicator.
subroutine free_inner(comm, key, value, extra, error)
  use mpi
  integer :: comm, key, error, inner
  integer(kind=MPI_ADDRESS_KIND) :: value, extra
  inner = int(value)
  call MPI_Comm_free(inner, error)
end subroutine

program callback
  use mpi
  external free_inner
  integer :: outer, inner, key, kept, freed, error
  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, outer, error)
  call MPI_Comm_dup(outer, inner, error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, key, 0_MPI_ADDRESS_KIND, error)
  call MPI_Comm_set_attr(outer, key, int(inner, MPI_ADDRESS_KIND), error)
  call MPI_Comm_free(outer, error)
  call MPI_Type_contiguous(2, MPI_INTEGER, kept, error)
  call MPI_Type_dup(kept, freed, error)
  call MPI_Type_free(freed, error)
  call MPI_Finalize(error)
end program
