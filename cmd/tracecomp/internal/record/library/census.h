// How many threads the program has. Under MPI_THREAD_MULTIPLE, one that has not called MPI yet may still end a wait.
#pragma once

#include "base.h"

// has_idle_team means that there are OpenMP threads, and that no MPI call has come from a parallel region. They do not count until one
// does.
extern atomic_bool has_idle_team;

// note_parallel_call is for each call while has_idle_team holds.
SHARED void note_parallel_call(void);

// start_census has the meta file state the count from now on.
SHARED void start_census(void);
