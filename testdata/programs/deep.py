"""deep.py FRAMES CALLS times barriers from a deep stack of Python's."""
import sys
from mpi4py import MPI


def descend(depth, calls):
    if depth > 0:
        return descend(depth - 1, calls)
    for _ in range(calls):
        MPI.COMM_SELF.Barrier()


began = MPI.Wtime()
descend(int(sys.argv[1]) - 2, int(sys.argv[2]))
print(f"done in {MPI.Wtime() - began:.6f} s")
