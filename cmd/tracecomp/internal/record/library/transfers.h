// Calls that move data, join a collective or make something: blocking, non-blocking and persistent.
#pragma once

#include "call.h"
#include "requests.h"

SHARED int record_blocking(struct call *c);

// record_closing is for MPI_Win_free and MPI_File_close. It forgets the handle first, since MPI may give it to another thread.
SHARED int record_closing(struct call *c);

// record_split_end is for MPI_File_read_all_end and the like.
SHARED int record_split_end(struct call *c);

// record_window_test is for MPI_Win_test.
SHARED int record_window_test(struct call *c);

SHARED int record_nonblocking(struct call *c);

SHARED int record_persistent(struct call *c);

// length_of returns how many requests a call has, or -1 if it cannot be recorded.
SHARED int length_of(struct call *c);

SHARED struct row naming_row(const struct operation *op);

SHARED int record_start(struct call *c);

SHARED int record_free(struct call *c);

// A cancel claims nothing, since another thread may be waiting for its request.
SHARED int record_cancel(struct call *c);
