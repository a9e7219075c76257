#include "faults.h"

#include "arguments.h"
#include "comms.h"
#include "pmpi.h"
#include "process.h"
#include "rows.h"
#include "texts.h"
#include "types.h"

static int largest_tag = INT_MAX;

void start_faults(void) {
    int *limit, found = 0;
    PMPI(Comm_get_attr)(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    if (found) largest_tag = *limit;
}

static inline bool lacks_request(const struct call *c) { return HAS(c, request) && !WORD(c, request); }

// The fault_in functions return the class of the error, or NULL.

static inline const char *fault_in_data(const struct call *c, const struct row *r, struct extent e) {
    if (r->bytes > 0 || !e.count || !e.type) return NULL;
    if (count_at(c, e, 0) < 0) return "count";
    return count_at(c, e, 0) > 0 && !type_of(c->thread, (MPI_Datatype)c->words[e.type - 1])->known ? "type" : NULL;
}

static inline const char *fault_in_message(const struct call *c, const struct row *r, bool sends, int rank, int tag, struct extent e) {
    int peer = world_rank(c->comm, rank);
    if (peer == ABSENT || (sends && peer == ANY)) return "rank";
    if (tag > largest_tag || (tag < 0 && (sends || tag != MPI_ANY_TAG))) return "tag";
    // The buffer comes first. It may be MPI_BOTTOM, which is NULL, only with a derived type.
    bool lacks_buffer = !c->words[0] && r->bytes > 0 && peer != NOBODY && e.type == c->function->at.data.type;
    if (lacks_buffer && type_of(c->thread, (MPI_Datatype)c->words[e.type - 1])->basic) return "buffer";
    return fault_in_data(c, r, e);
}

static inline const char *fault_in_call(const struct call *c, const struct row *rows, int count) {
    const struct places *at = &c->function->at;
    if (!c->comm && (at->comm || at->old_comm)) return "comm";
    if (!c->comm) return at->window && GET(c, MPI_Win, window) == MPI_WIN_NULL ? "win" : NULL;
    if (c->comm->foreign) return NULL;
    if (lacks_request(c)) return "request";
    const char *fault = at->to ? fault_in_message(c, rows, true, GET(c, int, to), GET(c, int, tag), at->data) : NULL;
    if (!fault && at->from)
        fault = fault_in_message(c, &rows[count - 1], false, GET(c, int, from), GET(c, int, from_tag), received_extent(c));
    // Across an intercommunicator, MPI ignores many arguments.
    if (at->to || at->from || c->comm->remote_size) return fault;
    if (at->root && world_rank(c->comm, GET(c, int, root)) < 0) return "root";
    if (at->target && rows->peer == ABSENT) return "rank";
    if (at->op && (!GET(c, MPI_Op, op) || GET(c, MPI_Op, op) == MPI_OP_NULL)) return "op";
    if (at->colour && GET(c, int, colour) < 0 && GET(c, int, colour) != MPI_UNDEFINED) return "arg";
    return fault_in_data(c, rows, own_extent(c));
}

// is_plain_message is the usual case, in which describe has checked all the rest.
static inline bool is_plain_message(const struct call *c, const struct row *r) {
    return (r->kind == SEND || r->kind == RECV) && r->bytes > 0 && r->tag <= largest_tag && c->words[0] && !lacks_request(c);
}

inline bool announce_fault(struct call *c, const struct row *rows, int count) {
    const char *fault = count == 1 && is_plain_message(c, rows) ? NULL : fault_in_call(c, rows, count);
    if (!fault) return false;
    struct row r = bare_row;
    r.comm = c->comm, r.arguments = printed("error=%s", fault);
    take_lock();
    announce_rows(c, &r, 1);
    drop_lock();
    return true;
}
