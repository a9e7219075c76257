#include "transfers.h"

#include "arguments.h"
#include "clock.h"
#include "comms.h"
#include "faults.h"
#include "objects.h"
#include "polls.h"
#include "process.h"
#include "reads.h"
#include "rows.h"
#include "spins.h"
#include "table.h"
#include "texts.h"
#include "threads.h"
#include "words.h"

static int next_child(const struct call *c) { return HAS(c, child) && c->comm ? ++c->comm->children : 0; }

// adopt_result returns the communicator, window or file that a call has made, if any.
static const struct comm *adopt_result(const struct call *c, int child_number) {
    if (HAS(c, child)) return adopt_child(*GET(c, MPI_Comm *, child), c->comm, child_number);
    if (HAS(c, new_window)) return adopt_window(*GET(c, MPI_Win *, new_window), c->comm);
    if (HAS(c, new_file)) return adopt_file(*GET(c, MPI_File *, new_file), c->comm, GET(c, const char *, path));
    if (!HAS(c, group_comm)) return NULL;
    uint64_t label = HAS(c, label) && c->comm ? mix(hash_text(c->comm->name), GET(c, int, label)) : 0;
    return adopt_group(*GET(c, MPI_Comm *, group_comm), c->comm, label);
}

static inline const struct text *made_text(const struct comm *made) { return made ? printed("made=%s", made->name) : NULL; }

// emit_split_read is for MPI_File_read_all_begin and the like.
static void emit_split_read(struct call *c, const struct row *r) {
    take_lock();
    begin_result(c, false);
    off_t row = out.tail;
    write_row(c, r, RETURNED);
    c->comm->split_read = mark_read(row, r->bytes);
    drop_lock();
}

int record_blocking(struct call *c) {
    struct row rows[2];
    MPI_Status own, *status = want_status(c, &own);
    int result, count = describe(c, rows), child_number = next_child(c);
    struct row *last = &rows[count - 1];
    c->start = now();
    if (!announce_fault(c, rows, count)) announce(c, rows, count);
    if (!perform(c, &result)) {
        emit_refusal(c, result);
        return result;
    }
    if (last->kind == RECV) read_status(last, status);
    // A read ends early at the end of its file.
    if (c->function->reads_file && status && last->bytes > 0 && bytes_in_status(status) < last->bytes)
        last->bytes = bytes_in_status(status);
    if (last->kind == LOCAL) last->arguments = joined(last->arguments, made_text(adopt_result(c, child_number)));
    last->arguments = joined(last->arguments, error_text(result));
    if (c->function->reads_file && !status && c->comm) emit_split_read(c, last);
    else emit(c, rows, count);
    return result;
}

int record_split_end(struct call *c) {
    MPI_Status own, *status = want_status(c, &own);
    int result = record_blocking(c);
    if (result != MPI_SUCCESS || !c->comm) return result;
    int64_t bytes = bytes_in_status(status);
    take_lock();
    correct_read(c->comm->split_read, bytes);
    c->comm->split_read.bytes = 0;
    drop_lock();
    return result;
}

int record_closing(struct call *c) {
    if (!c->comm) return record_blocking(c);
    uint64_t key = HAS(c, old_window) ? window_key(*GET(c, MPI_Win *, old_window)) : file_key(*GET(c, MPI_File *, old_file));
    forget_object(key);
    int result = record_blocking(c);
    if (result != MPI_SUCCESS) keep_object(key, retain(c->comm));
    return result;
}

int record_window_test(struct call *c) {
    struct row r = bare_row;
    int result;
    r.comm = c->comm;
    c->start = now();
    if (!perform(c, &result)) {
        emit_refusal(c, result);
    } else if (*GET(c, int *, flag)) {
        emit(c, &r, 1);
    } else {
        take_lock();
        count_poll(c, &r, FAILED);
        if (note_failed_poll(c, hash_row(0, &r))) keep_poll(c, hash_row(0, &r), &r, 0);
        drop_lock();
    }
    return result;
}

// context_of returns the communicator on which a persistent operation matches, if that is not the one that the program names.
static struct comm *context_of(const struct call *c, const struct row *r) {
    if (r->kind == COLLECTIVE) return persistent_context(c->comm);
    return HAS(c, partitions) && r->kind != LOCAL ? partitioned_context(c->comm, r->kind == SEND, r->peer, r->tag) : NULL;
}

// duplicate_text names what an MPI_Comm_idup is going to make.
static const struct text *duplicate_text(const struct comm *parent, int number) {
    struct comm shape = {.size = parent->size, .remote_size = parent->remote_size, .lowest = parent->lowest};
    christen_child(&shape, parent, "", number);
    return made_text(&shape);
}

static inline int start_operation(struct call *c, bool persistent) {
    struct row rows[2];
    int result, count = describe(c, rows), child_number = next_child(c);
    struct comm *context = persistent ? context_of(c, &rows[0]) : NULL;
    if (context) rows[0].comm = context;
    if (c->function->persistent) rows[0].arguments = joined(text_of(c->function->persistent), rows[0].arguments);
    if (child_number) rows[0].arguments = duplicate_text(c->comm, child_number);
    take_lock();
    struct operation *op = new_operation(c, rows, count);
    drop_lock();
    release(context);
    if (!op) return forward(c);
    op->persistent = persistent, op->active = !persistent, op->child_number = child_number;
    c->start = now();
    announce_fault(c, rows, count);
    bool started = perform(c, &result);
    if (started && child_number) op->child = *GET(c, MPI_Comm *, child);
    if (!started) emit_refusal(c, result);

    take_lock();
    if (started) {
        begin_result(c, count > 1);
        if (persistent) {
            struct row r = op->rows[0];
            r.comm = r.kind == COLLECTIVE ? c->comm : r.comm;
            r.kind = LOCAL;
            write_row(c, &r, RETURNED);
        }
        off_t first_row = out.tail;
        for (int i = 0; !persistent && i < count; i++) write_row(c, &op->rows[i], RETURNED);
        if (c->function->reads_file) op->read = mark_read(first_row, rows[0].bytes);
        MPI_Request *handle = GET(c, MPI_Request *, request);
        file_operation(&requests, op, (word)*handle, handle);
    } else {
        drop_operation(op);
    }
    drop_lock();
    return result;
}

int record_nonblocking(struct call *c) { return start_operation(c, false); }
int record_persistent(struct call *c) { return start_operation(c, true); }

int length_of(struct call *c) {
    int length = HAS(c, length) ? GET(c, int, length) : 1;
    return length < 0 || (length && HAS(c, requests) && !WORD(c, requests)) || !make_room(&c->thread->arrays, length + 1) ? -1 : length;
}

// act_on_requests records a call that does one thing to each of its requests.
static int act_on_requests(struct call *c, struct row (*act)(struct operation *, const MPI_Request *)) {
    MPI_Request *handles = GET(c, MPI_Request *, requests);
    int result, length = length_of(c), written = 0;
    if (length < 0) return forward(c);
    take_lock();
    claim_requests(c, handles, length);
    drop_lock();
    c->start = now();
    bool done = perform(c, &result);
    struct row none = bare_row;
    none.arguments = error_text(result);

    take_lock();
    begin_result(c, length > 1);
    for (int i = 0; done && i < length; i++) {
        if (!c->thread->arrays.claimed[i]) continue;
        struct row r = act(c->thread->arrays.claimed[i], &handles[i]);
        write_row(c, &r, RETURNED);
        written++;
    }
    if (!written) write_row(c, &none, RETURNED);
    settle_claims(c, length);
    drop_lock();
    return result;
}

struct row naming_row(const struct operation *op) {
    struct row r = bare_row;
    r.request = op->rows[op->count - 1].request;
    return r;
}

static struct row activate(struct operation *op, const MPI_Request *handle) {
    op->active = true, op->entry.key = (word)*handle; // Open MPI may swap a persistent request for a new one
    return op->rows[0];
}

static struct row discard(struct operation *op, const MPI_Request *handle) {
    (void)handle;
    op->ended = true, op->persistent = false;
    return naming_row(op);
}

int record_start(struct call *c) { return act_on_requests(c, activate); }
int record_free(struct call *c) { return act_on_requests(c, discard); }

int record_cancel(struct call *c) {
    struct row r = bare_row;
    MPI_Request *handle = GET(c, MPI_Request *, requests);
    take_lock();
    struct operation *op = handle ? find(&requests, (word)*handle) : NULL;
    if (op) {
        op->cancelling = true;
        r = naming_row(op);
    }
    drop_lock();
    int result;
    c->start = now();
    perform(c, &result);
    emit(c, &r, 1);
    return result;
}
