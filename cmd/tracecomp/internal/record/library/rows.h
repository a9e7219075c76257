// Writing a call's rows, in whichever format.
#pragma once

#include "call.h"
#include "threads.h"

// The functions below need the lock.

SHARED void write_row(struct call *c, const struct row *r, enum ending ending);

// write_request writes a row that has nothing else to say: a reader takes the rest from the request's start.
SHARED void write_request(struct call *c, int request, enum ending ending);

// withdraw takes back the rows that say that the thread is blocked.
SHARED void withdraw(struct thread *t);

// number_call is for a call that has several rows.
SHARED void number_call(struct call *c);

// The rows between begin_announcement and end_announcement say that the call is blocked, until the thread next writes.
SHARED void begin_announcement(struct call *c, bool several);

SHARED void end_announcement(struct call *c);

SHARED void announce_rows(struct call *c, const struct row *rows, int count);

// begin_result comes before the rows of a call that did something, and so ends a run of polls.
SHARED void begin_result(struct call *c, bool several);

// The functions below take the lock.

SHARED void announce(struct call *c, const struct row *rows, int count);

SHARED void emit(struct call *c, const struct row *rows, int count);

// emit_refusal writes the one row of a call that returned an error, and did nothing.
SHARED void emit_refusal(struct call *c, int error);
