#include "completions.h"

#include "arguments.h"
#include "clock.h"
#include "comms.h"
#include "pmpi.h"
#include "polls.h"
#include "process.h"
#include "reads.h"
#include "requests.h"
#include "rows.h"
#include "spins.h"
#include "table.h"
#include "texts.h"
#include "transfers.h"
#include "words.h"

// Claiming every request of a longer list, in a call that may end only one, would take quadratic time in a loop.
enum { LONG_LIST = 128 };

// announce_claims needs the lock.
static void announce_claims(struct call *c, int length) {
    struct operation **claimed = c->thread->arrays.claimed;
    int rows = 0;
    begin_announcement(c, length > 1 || (length && claimed[0] && claimed[0]->count > 1));
    for (int i = 0; i < length; i++) {
        const struct operation *op = claimed[i];
        if (!is_awaited(op)) continue;
        for (int j = 0; j < op->count; j++, rows++) write_request(c, op->rows[j].request, BLOCKED);
    }
    if (!rows) write_request(c, 0, BLOCKED);
    end_announcement(c);
}

void announce_again(struct call *c, const struct text *error) {
    struct row rows[2] = {bare_row};
    int count = c->rows ? c->row_count : 1;
    rows[0].comm = c->comm;
    if (c->rows && !c->claims) memcpy(rows, c->rows, count * sizeof *rows);
    rows[count - 1].arguments = joined(rows[count - 1].arguments, error);
    take_lock();
    if (c->claims) {
        begin_announcement(c, error); // which numbers the call, if the error's row makes it one of several
        announce_claims(c, c->claims);
        if (error) write_row(c, rows, BLOCKED);
        end_announcement(c);
    } else if (c->rows || error) {
        announce_rows(c, rows, count);
    } else {
        withdraw(c->thread);
    }
    drop_lock();
}

// An outcome says which requests a call completed: number k is at indices[k], or at k, and has statuses[k].
struct outcome {
    int result, count;
    const int *indices;
    bool failed; // a poll that found nothing
};

static struct outcome outcome_of(const struct call *c, int length, int result) {
    struct outcome o = {.result = result};
    if (!took_effect(result)) return o;
    if (HAS(c, flag) && !*GET(c, int *, flag)) {
        o.failed = true;
    } else if (HAS(c, index)) {
        o.indices = GET(c, int *, index);
        o.count = *o.indices != MPI_UNDEFINED;
    } else if (HAS(c, done)) {
        int count = *GET(c, int *, done);
        o.indices = GET(c, int *, indices);
        o.count = count == MPI_UNDEFINED ? 0 : count;
        o.failed = count == 0;
    } else {
        o.count = length;
    }
    return o;
}

static inline struct operation *completed(const struct call *c, const struct outcome *o, int k) {
    return c->thread->arrays.claimed[o->indices ? o->indices[k] : k];
}

// has_true_status is false for an MPI_Isendrecv under MPICH, which leaves an earlier request's status there.
static inline bool has_true_status(const struct operation *op) {
#ifdef OPEN_MPI
    return op != NULL;
#else
    return op->count == 1;
#endif
}

// end_operation asks MPI what became of an operation, and so runs without the lock.
static inline void end_operation(struct operation *op, const MPI_Status *status, int error) {
    int cancelled = 0;
    if ((op->cancelling || op->rows[0].kind == POST) && has_true_status(op)) PMPI(Test_cancelled)(status, &cancelled);
    op->endings_due = op->count;
    for (int j = 0; j < op->count; j++) {
        struct row *r = &op->endings[j];
        *r = ending_row(&op->rows[j]);
        if (cancelled) r->ending = CANCELLED;
        else if (r->kind == RECV && has_true_status(op)) read_status(r, status);
        else if (r->kind == RECV) r->capacity = r->bytes;
        if (j == op->count - 1) r->arguments = joined(r->arguments, error_text(error));
    }
    if (op->read.bytes > 0 && error == MPI_SUCCESS && !cancelled) {
        int64_t bytes = bytes_in_status(status);
        take_lock();
        correct_read(op->read, bytes);
        drop_lock();
    }
    if (op->child_number) adopt_child(op->child, op->rows[0].comm, op->child_number);
}

// end_operations returns the number of rows that are due.
static inline int end_operations(struct call *c, const struct outcome *o) {
    const MPI_Status *statuses = GET(c, MPI_Status *, status);
    bool errors_in_statuses = o->result != MPI_SUCCESS && HAS(c, length) && !HAS(c, index);
    int rows = 0;
    for (int k = 0; k < o->count; k++) {
        struct operation *op = completed(c, o, k);
        int error = errors_in_statuses ? statuses[k].MPI_ERROR : o->result;
        if (!op || !op->active || (errors_in_statuses && error == MPI_ERR_PENDING)) continue;
        // A program that has seen a receive end may free its request, and never wait for it.
        bool is_due = !op->reported && (!c->function->peeks || (op->count == 1 && op->rows[0].kind == POST));
        if (is_due) end_operation(op, &statuses[k], error);
        if (c->function->peeks) op->reported |= is_due;
        else op->ended = true;
        rows += op->endings_due;
    }
    return rows;
}

// write_endings needs the lock.
static inline void write_endings(struct call *c, const struct outcome *o, int rows) {
    begin_result(c, rows > 1);
    if (!rows) write_request(c, 0, RETURNED);
    for (int k = 0; k < o->count; k++) {
        struct operation *op = completed(c, o, k);
        for (int j = 0; op && j < op->endings_due; j++) {
            const struct row *r = &op->endings[j];
            if (r->kind == LOCAL && r->ending == RETURNED && !r->arguments) write_request(c, r->request, RETURNED);
            else write_row(c, r, r->ending);
        }
        if (op) op->endings_due = 0;
    }
}

// count_idle_test needs the lock. It reports whether the test is to be kept, as note_failed_poll does.
static bool count_idle_test(struct call *c, uint64_t awaited, bool failed) {
    count_poll(c, &bare_row, failed ? FAILED : RETURNED);
    return failed && note_failed_poll(c, awaited);
}

// conclude writes the rows of a call that has returned, and puts back the operations that live on.
static inline void conclude(struct call *c, const struct outcome *o, int claims) {
    int rows = end_operations(c, o);
    if (!rows && o->result != MPI_SUCCESS) emit_refusal(c, o->result);
    take_lock();
    if (rows || (c->function->waits && o->result == MPI_SUCCESS)) {
        write_endings(c, o, rows);
    } else if (o->result == MPI_SUCCESS) {
        uint64_t awaited = 0;
        for (int i = 0; i < claims; i++) awaited = mix(awaited, (word)c->thread->arrays.claimed[i]);
        if (count_idle_test(c, awaited, o->failed)) keep_poll(c, awaited, NULL, claims);
    }
    settle_claims(c, claims);
    drop_lock();
}

// test_awhile does the work of MPI_Waitany or MPI_Waitsome by testing, and reports whether that ended in time.
static bool test_awhile(struct call *c, MPI_Request *handles, int length, int *result) {
    const int64_t patience = SECOND / 50;
    MPI_Status *status = GET(c, MPI_Status *, status);
    int found = 0;
    announce(c, &bare_row, 1);
    do {
        if (HAS(c, index)) {
            *result = PMPI(Testany)(length, handles, GET(c, int *, index), &found, status);
        } else {
            *result = PMPI(Testsome)(length, handles, GET(c, int *, done), GET(c, int *, indices), status);
            found = *result == MPI_SUCCESS && *GET(c, int *, done) != 0;
        }
        c->end = now();
    } while (!found && *result == MPI_SUCCESS && c->end - c->start < patience);
    return found || *result != MPI_SUCCESS;
}

// complete_unclaimed makes a call on a long list, and claims only the operations that it ended.
// It reports false for a wait that has taken so long that it is to be announced in full.
static bool complete_unclaimed(struct call *c, MPI_Request *handles, int length, int *result) {
    MPI_Request *before = memcpy(c->thread->arrays.handles, handles, length * sizeof *handles);
    if (!c->function->waits) perform(c, result);
    else if (!test_awhile(c, handles, length, result)) return false;

    struct outcome o = outcome_of(c, length, *result);
    take_lock();
    for (int k = 0; k < o.count; k++) {
        int i = o.indices ? o.indices[k] : k;
        c->thread->arrays.claimed[k] = before[i] == MPI_REQUEST_NULL ? NULL : claim(c, &requests, (word)before[i], &handles[i]);
    }
    if (o.failed && count_idle_test(c, (word)handles, true)) {
        claim_requests(c, handles, length);
        keep_poll(c, (word)handles, NULL, length);
        settle_claims(c, length);
    }
    drop_lock();
    o.indices = NULL;
    if (!o.failed) conclude(c, &o, o.count);
    return true;
}

int record_completion(struct call *c) {
    int result, length = length_of(c);
    if (length < 0) return forward(c);
    MPI_Request only = HAS(c, handle) ? GET(c, MPI_Request, handle) : MPI_REQUEST_NULL;
    MPI_Request *handles = HAS(c, handle) ? &only : GET(c, MPI_Request *, requests);
    want_status(c, c->thread->arrays.statuses);
    c->start = now();
    bool ends_all = c->function->waits && !HAS(c, index) && !HAS(c, done);
    if (length > LONG_LIST && !ends_all && complete_unclaimed(c, handles, length, &result)) return result;

    take_lock();
    claim_requests(c, handles, length);
    if (c->function->waits) announce_claims(c, c->claims = length);
    drop_lock();
    perform(c, &result);
    struct outcome o = outcome_of(c, length, result);
    conclude(c, &o, length);
    return result;
}
