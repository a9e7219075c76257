// Call sites. A site is spelled as the frame that calls MPI. If the tree has its stack, '@' and the stack's hash follow.
#pragma once

#include "texts.h"
#include "threads.h"

enum { LONGEST_FRAME = 200, LONGEST_SITE = LONGEST_FRAME + 1 + 16 };

// site_of takes the address to which the program's call returns, or NULL for the first that is neither the recorder's nor the MPI's.
// It returns NULL for code that lies in no module.
SHARED const struct text *site_of(struct thread *t, void *caller);
