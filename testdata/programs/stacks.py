"""stacks.py LIBRARY: barriers from all kinds of Python frame. ctypes releases the GIL around each, as mpi4py does."""
import atexit, ctypes, sys, threading

library = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)


def meet():
    library.meet()  # meet


class Grid:
    def __init__(self):
        meet()  # constructor


def größe():
    yield meet()  # generator


library.start()
for _ in range(200):  # enough for the interpreter to specialise the code
    Grid()  # first
    list(größe())  # second
    library.call_back(ctypes.CFUNCTYPE(None)(meet))  # third
worker = threading.Thread(target=meet)
worker.start()
worker.join()
atexit.register(meet)
# MPI ends after the interpreter, which a thread of the script outlives.
ctypes.pythonapi.Py_AtExit(library.meet)
threading.Thread(target=library.spin, daemon=True).start()
while not ctypes.c_int.in_dll(library, "spinning"):
    pass
ctypes.CDLL(None).on_exit(library.finish, None)
