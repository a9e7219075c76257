// Operations in progress, by their request or message handle. All here needs the lock.
//
// MPI may hand one handle to many sends that ended at once, and a handle that
// one thread's wait has just freed to another thread. So a call claims its
// operations before it starts, and puts back those that it did not end.
#pragma once

#include "call.h"
#include "table.h"

struct operation {
    struct entry entry;
    const void *variable; // where the program received the handle
    int thread;
    int count; // of rows: an MPI_Isendrecv has two
    struct row rows[2], endings[2];
    int endings_due; // how many of the endings are still to be written
    bool persistent, active, cancelling;
    bool ended;       // by the call that claims it
    bool reported;    // MPI_Request_get_status saw it end, and wrote its row
    int child_number; // of an MPI_Comm_idup
    MPI_Comm child;
    struct read_mark read; // has no bytes unless it reads a file
};

extern struct table requests, messages;

// new_operation numbers the rows. That must come before the call's start time
// is read, so that threads merge in an order in which no number is in use twice.
SHARED struct operation *new_operation(const struct call *c, const struct row *rows, int count);

SHARED void drop_operation(struct operation *op);

SHARED void file_operation(struct table *t, struct operation *op, word handle, const void *variable);

// claim takes the operation that was stored in this variable, or else the thread's oldest of the handle, or else anyone's.
SHARED struct operation *claim(const struct call *c, struct table *t, word handle, const void *variable);

// claim_requests fills the thread's list of claimed operations, with NULL for handles that have none.
SHARED void claim_requests(const struct call *c, const MPI_Request *handles, int count);

SHARED void settle_claims(const struct call *c, int count);

// is_awaited takes a claimed operation, or NULL.
SHARED bool is_awaited(const struct operation *op);

// ending_row is the row of a call that completes an operation, or waits to.
SHARED struct row ending_row(const struct row *start);
