// The error that ends a job. MPI's handler does not return then, so the wrapper never sees a result.
//
// Open MPI and MPICH pass every error to an exported function, which chooses the handler. The recorder defines those
// functions too. It announces the call as blocked with its error, and takes that back if the handler returns.
// Setting a handler of its own would change what the program sees, and what MPICH does on objects that have none.
#pragma once

#include "call.h"

// keep_error writes the row of the call whose handler is running, before a call of that handler replaces its announcement.
SHARED void keep_error(struct thread *t);
