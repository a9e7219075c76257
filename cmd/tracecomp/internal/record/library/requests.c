#include "requests.h"

#include "comms.h"
#include "process.h"

struct table requests, messages;
static struct pool request_numbers;
static struct entry *spare_operations;

inline struct operation *new_operation(const struct call *c, const struct row *rows, int count) {
    struct operation *op = (struct operation *)spare_operations;
    if (op) spare_operations = op->entry.next;
    else if (!(op = allocate(1, sizeof *op))) return NULL;
    op->thread = c->thread->number, op->count = count, op->active = true, op->child_number = op->endings_due = 0;
    op->persistent = op->cancelling = op->ended = op->reported = false;
    op->read.bytes = 0;
    for (int i = 0; i < count; i++) {
        struct row *r = &op->rows[i];
        *r = rows[i];
        r->request = take_number(&request_numbers), r->wildcard = 0;
        if (r->kind == RECV) r->kind = POST;
        retain(r->comm);
    }
    return op;
}

inline void drop_operation(struct operation *op) {
    for (int i = 0; i < op->count; i++) {
        release_number(&request_numbers, op->rows[i].request);
        release(op->rows[i].comm);
    }
    op->entry.next = spare_operations;
    spare_operations = &op->entry;
}

inline void file_operation(struct table *t, struct operation *op, word handle, const void *variable) {
    op->entry.key = handle, op->variable = variable;
    add_last(t, &op->entry);
}

inline struct operation *claim(const struct call *c, struct table *t, word handle, const void *variable) {
    const int farthest = 64; // which keeps a long list of copied handles linear
    struct operation *best = find(t, handle), *op = best;
    for (int i = 0; op && i < farthest; i++, op = (struct operation *)find_from(op->entry.next, handle)) {
        if (op->thread != c->thread->number) continue;
        if (best->thread != op->thread || op->variable == variable) best = op;
        if (op->variable == variable) break;
    }
    if (best) remove_entry(t, &best->entry);
    return best;
}

void claim_requests(const struct call *c, const MPI_Request *handles, int count) {
    for (int i = 0; i < count; i++)
        c->thread->arrays.claimed[i] = handles[i] == MPI_REQUEST_NULL ? NULL : claim(c, &requests, (word)handles[i], &handles[i]);
}

void settle_claims(const struct call *c, int count) {
    while (count--) {
        struct operation *op = c->thread->arrays.claimed[count];
        if (!op) continue;
        if (op->ended && !op->persistent) {
            drop_operation(op);
            continue;
        }
        if (op->ended) op->ended = op->active = op->cancelling = op->reported = false;
        add_first(&requests, &op->entry);
    }
}

inline struct row ending_row(const struct row *start) {
    struct row r = start->kind == POST ? *start : bare_row;
    if (start->kind == POST) r.kind = RECV;
    r.request = start->request;
    return r;
}

inline bool is_awaited(const struct operation *op) { return op && op->active && !op->reported; }
