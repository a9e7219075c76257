// Spins. A thread that has done nothing but poll for long, and sleep in between, waits as surely as one in MPI_Wait.
// It is announced as blocked in each of its polls, any of which would let it go on. All here needs the lock.
#pragma once

#include "call.h"

// note_failed_poll takes a hash of what the poll is for. If it returns true, the caller must go on to keep_poll with the same.
SHARED bool note_failed_poll(struct call *c, uint64_t awaited);

// keep_poll takes the poll's row, or else NULL and the number of the operations that it has claimed.
SHARED void keep_poll(struct call *c, uint64_t awaited, const struct row *r, int claims);

// withdraw_polls takes back a log's announcement of several calls.
SHARED void withdraw_polls(struct thread *t);

SHARED void end_spin(struct thread *t);
