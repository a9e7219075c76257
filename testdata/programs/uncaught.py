"""Rank 1 sends to a rank that does not exist, and nothing catches the exception."""
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 1:
    world.Send(b"data", dest=7)
world.Barrier()
