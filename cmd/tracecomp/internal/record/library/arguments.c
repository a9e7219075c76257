#include "arguments.h"

#include "comms.h"
#include "neighbours.h"
#include "pmpi.h"
#include "process.h"
#include "sides.h"
#include "texts.h"
#include "types.h"
#include "words.h"

static HOT int64_t bytes_in(const struct call *c, int64_t count, MPI_Datatype type) {
    return count > 0 ? count * type_of(c->thread, type)->size : 0;
}

inline int64_t count_at(const struct call *c, struct extent e, int block) {
    if (e.count) return c->function->large ? (int64_t)c->words[e.count - 1] : (int)c->words[e.count - 1];
    if (!e.counts) return 1;
    word counts = c->words[e.counts - 1];
    if (!counts) return 0;
    return c->function->large ? ((MPI_Count *)counts)[block] : ((int *)counts)[block];
}

// bytes_of adds up some of a buffer's blocks.
static HOT int64_t bytes_of(const struct call *c, struct extent e, int first, int blocks) {
    if (!e.type && !e.types) return ABSENT;
    if (!e.counts) return bytes_in(c, blocks * count_at(c, e, 0), (MPI_Datatype)c->words[e.type - 1]);
    int64_t total = 0;
    for (int i = first; i < first + blocks; i++) {
        int64_t count = count_at(c, e, i);
        total += e.type || !count ? count : bytes_in(c, count, ((MPI_Datatype *)c->words[e.types - 1])[i]);
    }
    return e.type ? bytes_in(c, total, (MPI_Datatype)c->words[e.type - 1]) : total;
}

HOT void describe_data(const struct call *c, struct row *r, struct extent e, int first, int blocks) {
    r->bytes = bytes_of(c, e, first, blocks);
    if (r->bytes > 0 && e.type) r->arguments = type_of(c->thread, (MPI_Datatype)c->words[e.type - 1])->signature;
}

inline bool is_in_place(const struct call *c) { return HAS(c, buffer) && GET(c, void *, buffer) == MPI_IN_PLACE; }

inline struct extent own_extent(const struct call *c) { return is_in_place(c) ? c->function->at.other : c->function->at.data; }

inline struct extent received_extent(const struct call *c) { return HAS(c, other.count) ? c->function->at.other : c->function->at.data; }

// describe_share gives the data that the rank contributes to a collective, or takes from a scatter.
static void describe_share(const struct call *c, struct row *r) {
    struct extent e = own_extent(c);
    const struct neighbours *n = c->function->neighbours ? neighbours_of(c->comm, GET(c, MPI_Comm, comm)) : NULL;
    switch (c->function->share) {
    case BLOCK_A_MEMBER: describe_data(c, r, e, 0, c->comm->size); break;
    case BLOCK_A_PEER: describe_data(c, r, e, 0, peers_of(c->comm)); break;
    case BLOCK_A_NEIGHBOUR: describe_data(c, r, e, 0, n ? n->targets : 0); break;
    default: describe_data(c, r, e, c->comm->rank, 1);
    }
    if (r->bytes == 0) r->arguments = text_of("share=empty");
    if (HAS(c, op)) r->arguments = joined(r->arguments, op_text(GET(c, MPI_Op, op)));
}

static void describe_collective(const struct call *c, struct row *r) {
    int root = HAS(c, root) ? GET(c, int, root) : 0;
    r->kind = COLLECTIVE, r->bytes = 0;
    if (HAS(c, root)) r->peer = root == MPI_ROOT ? own_rank : world_rank(c->comm, root);
    if (root == MPI_PROC_NULL) return;
    // At the root of an intercommunicator, the arguments for a rank's own block mean nothing.
    if (root != MPI_ROOT || !HAS(c, buffer)) describe_share(c, r);
    bool has_sides = HAS(c, buffer) || HAS(c, data.counts);
    if (has_sides && (!HAS(c, root) || r->peer == own_rank)) r->arguments = with_sides(c, r->arguments);
}

// fence_text gives the assertions by which a fence ends or opens no epoch.
static const struct text *fence_text(int assertion) {
    if (assertion & MPI_MODE_NOPRECEDE) return text_of(assertion & MPI_MODE_NOSUCCEED ? "mode=noprecede+nosucceed" : "mode=noprecede");
    return assertion & MPI_MODE_NOSUCCEED ? text_of("mode=nosucceed") : NULL;
}

// byte_offset_of returns where in its file a call begins, or 0 for the shared file pointer.
static int64_t byte_offset_of(const struct call *c) {
    MPI_File file = GET(c, MPI_File, file);
    MPI_Offset in_view = HAS(c, offset) ? GET(c, MPI_Offset, offset) : -1, in_bytes = 0;
    if (c->function->own_pointer) PMPI(File_get_position)(file, &in_view);
    if (in_view >= 0) PMPI(File_get_byte_offset)(file, in_view, &in_bytes);
    return in_bytes;
}

// describe_local is for what is neither a message nor a collective, such as a one-sided or file call.
static void describe_local(const struct call *c, struct row *r) {
    describe_data(c, r, c->function->at.data, 0, 1);
    if (HAS(c, target) && GET(c, int, target) != MPI_ANY_SOURCE) r->peer = world_rank(c->comm, GET(c, int, target));
    if (HAS(c, other.count) && r->peer >= 0) r->arguments = joined(r->arguments, origin_text(c, r));
    if (HAS(c, op)) r->arguments = joined(r->arguments, op_text(GET(c, MPI_Op, op)));
    if (HAS(c, group)) r->arguments = group_text(GET(c, MPI_Group, group));
    if (HAS(c, lock_type)) r->arguments = text_of(GET(c, int, lock_type) == MPI_LOCK_EXCLUSIVE ? "mode=exclusive" : "mode=shared");
    if (HAS(c, assertion)) r->arguments = fence_text(GET(c, int, assertion));
    // An empty access may have an empty view, in which some libraries divide by zero.
    if (HAS(c, file) && c->comm && r->bytes > 0) r->offset = byte_offset_of(c);
}

// describe_message leaves local a call that MPI will refuse, or whose peer is in another job.
static inline void describe_message(const struct call *c, struct row *r, enum kind kind, int rank, int tag, struct extent e) {
    *r = bare_row;
    r->comm = c->comm;
    int peer = world_rank(c->comm, rank);
    bool open = peer == ANY || tag == MPI_ANY_TAG;
    if (!c->comm || c->comm->foreign || peer == ABSENT || (tag < 0 && tag != MPI_ANY_TAG) || (kind == SEND && open)) return;
    r->kind = kind, r->peer = peer, r->tag = tag == MPI_ANY_TAG ? ANY : tag;
    r->wildcard = (r->peer == ANY) | (r->tag == ANY) << 1;
    describe_data(c, r, e, 0, HAS(c, partitions) ? GET(c, int, partitions) : 1);
}

int describe(const struct call *c, struct row *rows) {
    const struct places *at = &c->function->at;
    int count = 0;
    if (at->to) describe_message(c, &rows[count++], SEND, GET(c, int, to), GET(c, int, tag), at->data);
    if (at->from) describe_message(c, &rows[count++], RECV, GET(c, int, from), GET(c, int, from_tag), received_extent(c));
    if (count) return count;
    rows[0] = bare_row;
    rows[0].comm = c->comm;
    if (c->function->share == NOT_COLLECTIVE) describe_local(c, &rows[0]);
    else if (c->comm && !c->comm->foreign) describe_collective(c, &rows[0]);
    return 1;
}

inline int64_t bytes_in_status(const MPI_Status *status) {
    int small = MPI_UNDEFINED; // which is much quicker to ask for
    PMPI(Get_count)(status, MPI_BYTE, &small);
    MPI_Count bytes = small;
    if (small == MPI_UNDEFINED) PMPI(Get_elements_x)(status, MPI_BYTE, &bytes);
    return bytes > 0 ? bytes : 0;
}

inline void read_status(struct row *r, const MPI_Status *status) {
    r->capacity = r->bytes;
    r->bytes = r->peer == NOBODY ? 0 : bytes_in_status(status);
    if (r->peer == ANY && status->MPI_SOURCE >= 0) r->peer = world_rank(r->comm, status->MPI_SOURCE);
    if (r->tag == ANY && status->MPI_TAG >= 0) r->tag = status->MPI_TAG;
}
