// Arguments that the standard forbids. By default MPI then ends the job inside the call, and
// returns no error. So such a call is announced with the error, until its real result is known.
#pragma once

#include "call.h"

SHARED void start_faults(void);

// announce_fault reports whether the call, which describe gave these rows, has a fault.
SHARED bool announce_fault(struct call *c, const struct row *rows, int count);
