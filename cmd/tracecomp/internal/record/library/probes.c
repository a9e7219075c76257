#include "probes.h"

#include "arguments.h"
#include "clock.h"
#include "faults.h"
#include "polls.h"
#include "process.h"
#include "requests.h"
#include "rows.h"
#include "spins.h"
#include "table.h"
#include "texts.h"
#include "transfers.h"
#include "words.h"

int record_probe(struct call *c) {
    struct row wanted[2], *r = wanted;
    MPI_Status own, *status = want_status(c, &own);
    struct operation *op = NULL;
    int result;
    describe(c, r);
    bool known = r->kind == RECV;
    if (HAS(c, message)) {
        take_lock();
        op = new_operation(c, r, 1);
        drop_lock();
    }
    r->kind = LOCAL;
    c->start = now();
    if (!announce_fault(c, r, 1)) announce(c, r, 1);
    bool done = perform(c, &result), found = done && (!HAS(c, flag) || *GET(c, int *, flag));
    if (found && known) read_status(r, status);
    r->arguments = error_text(result);

    take_lock();
    if (done && !found) {
        r->wildcard = 0;
        count_poll(c, r, FAILED);
        if (note_failed_poll(c, hash_row(0, r))) keep_poll(c, hash_row(0, r), r, 0);
    } else {
        begin_result(c, false);
        write_row(c, found && op ? &op->rows[0] : r, RETURNED);
    }
    if (op && found) file_operation(&messages, op, (word)*GET(c, MPI_Message *, message), GET(c, void *, message));
    else if (op) drop_operation(op);
    drop_lock();
    return result;
}

int record_matched_receive(struct call *c) {
    MPI_Message *handle = GET(c, MPI_Message *, message);
    MPI_Status own, *status = want_status(c, &own);
    int result;
    take_lock();
    struct operation *op = handle ? claim(c, &messages, (word)*handle, handle) : NULL;
    drop_lock();
    // The probe could not know the room and the type that the receive would have.
    if (op) describe_data(c, &op->rows[0], c->function->at.data, 0, 1);
    struct row r = !op ? bare_row : status ? ending_row(&op->rows[0]) : naming_row(op);
    c->start = now();
    announce(c, &r, 1);
    bool done = perform(c, &result);
    if (done && r.kind == RECV) read_status(&r, status);
    r.arguments = joined(r.arguments, error_text(result));
    if (done) emit(c, &r, 1);
    else emit_refusal(c, result);
    if (!op) return result;
    take_lock();
    if (!done) add_first(&messages, &op->entry);
    else if (status) drop_operation(op);
    else file_operation(&requests, op, (word)*GET(c, MPI_Request *, request), GET(c, void *, request));
    drop_lock();
    return result;
}
