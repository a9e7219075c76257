// Samples of what the program's threads run outside MPI. docs/internals/log.md has the layout of their file.
//
// Each thread has a timer of its own processor time. Its handler only copies the stack into a ring, which takes
// no lock and no memory. A ticker empties the rings, names the stacks and writes them.
#pragma once

#include "base.h"

struct sampled_thread {
    struct sampled_thread *next;
    pthread_t self;
    pid_t id;
    bool is_in_team;                 // of OpenMP
    struct sampler *_Atomic sampler; // while its timer runs
};

// A thread joins when it starts, which may be before it is known whether to sample.
SHARED void join_samples(struct sampled_thread *t);
SHARED void leave_samples(struct sampled_thread *t);

SHARED void start_samples(void);
SHARED void stop_samples(void);
