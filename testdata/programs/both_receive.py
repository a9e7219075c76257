"""Each of two ranks waits for the other. NumPy's threads send nothing."""
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
world.Recv(numpy.ones((300, 300)) @ numpy.ones((300, 300)), source=1 - world.rank)
