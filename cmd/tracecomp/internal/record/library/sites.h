// Call sites. A site is one frame, or several with '<' between them, the innermost first.
#pragma once

#include "texts.h"
#include "threads.h"

enum { LONGEST_FRAME = 200, DEEPEST_STACK = 16, LONGEST_SITE = DEEPEST_STACK * (LONGEST_FRAME + 1) };

// site_of returns NULL for code that lies in no module.
SHARED const struct text *site_of(struct thread *t, void *caller);

// caller_of_mpi returns the innermost address on the stack that is neither the recorder's nor the MPI's.
SHARED void *caller_of_mpi(void);
