"""Rank 1 spends longer in chemistry, and rank 0 prints how much."""
from time import perf_counter as now
from mpi4py import MPI

world = MPI.COMM_WORLD


def diffuse(end):
    while now() < end: sum(range(1000))


def chemistry(end):
    while now() < end: sorted(range(1000), key=abs)  # slow


spent = 0
for step in range(20):
    diffuse(now() + 0.02)
    began = now()
    chemistry(began + (0.06 if world.rank == 1 else 0.005))
    spent += now() - began
    world.Barrier()
total = world.reduce(spent if world.rank == 1 else -spent)
if world.rank == 0:
    print(total, 0)
