// The program's code that MPI runs inside a call: attribute callbacks, error handlers and those of generalised requests.
//
// Its calls are the program's, and MPI's own inner calls are not. The caller's address cannot tell the two apart, because
// a callback may end in a jump. So MPI is given a relay in the place of each callback, which marks the way back to the program.
#pragma once

#include "call.h"

// run_callback runs the program's code as if the thread were in no call. The caller is for code that is a Fortran binding.
SHARED word run_callback(routine *code, word *words, void *fortran_caller);

// relay_callbacks is for the calls that give MPI some callbacks.
SHARED int relay_callbacks(struct call *c);
