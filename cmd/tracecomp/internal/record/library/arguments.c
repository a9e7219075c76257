// What a call's arguments say: peers in world ranks, tags and bytes.

static int world_rank(const struct comm *c, int rank) {
    if (rank == MPI_PROC_NULL) return NOBODY;
    if (rank == MPI_ANY_SOURCE) return ANY;
    if (!c || c->foreign || rank < 0 || rank >= peers_of(c)) return ABSENT;
    return c == world ? rank : c->members[(c->remote_size ? c->size : 0) + rank];
}

static int64_t bytes_in(int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL) PMPI_Type_size_x(type, &size);
    return size > 0 ? count * size : 0;
}

static int64_t count_at(const struct call *c, struct extent e, int block) {
    if (e.count) return c->function->large ? (int64_t)c->words[e.count - 1] : (int)c->words[e.count - 1];
    word counts = c->words[e.counts - 1];
    if (!counts) return 0;
    return c->function->large ? ((MPI_Count *)counts)[block] : ((int *)counts)[block];
}

// bytes_of adds up some of a buffer's blocks.
static int64_t bytes_of(const struct call *c, struct extent e, int first, int blocks) {
    if (!e.count && !e.counts) return ABSENT;
    if (e.count) return bytes_in(blocks * count_at(c, e, 0), (MPI_Datatype)c->words[e.type - 1]);
    int64_t total = 0;
    for (int i = first; i < first + blocks; i++)
        total += e.type ? count_at(c, e, i) : bytes_in(count_at(c, e, i), ((MPI_Datatype *)c->words[e.types - 1])[i]);
    return e.type ? bytes_in(total, (MPI_Datatype)c->words[e.type - 1]) : total;
}

static int neighbours_of(const struct call *c) {
    MPI_Comm handle = GET(c, MPI_Comm, comm);
    int topology, count = 0, sources, weighted;
    PMPI_Topo_test(handle, &topology);
    if (topology == MPI_CART) PMPI_Cartdim_get(handle, &count);
    if (topology == MPI_GRAPH) PMPI_Graph_neighbors_count(handle, c->comm->rank, &count);
    if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(handle, &sources, &count, &weighted);
    return topology == MPI_CART ? 2 * count : count;
}

// share_of is the bytes that the rank gives to a collective, or takes from a scatter.
static int64_t share_of(const struct call *c) {
    bool in_place = HAS(c, buffer) && GET(c, void *, buffer) == MPI_IN_PLACE;
    struct extent e = in_place ? c->function->at.other : c->function->at.data;
    switch (c->function->share) {
    case BLOCK_A_MEMBER: return bytes_of(c, e, 0, c->comm->size);
    case BLOCK_A_PEER: return bytes_of(c, e, 0, peers_of(c->comm));
    case BLOCK_A_NEIGHBOUR: return bytes_of(c, e, 0, neighbours_of(c));
    default: return bytes_of(c, e, c->comm->rank, 1);
    }
}

static void describe_collective(const struct call *c, struct row *r) {
    int root = HAS(c, root) ? GET(c, int, root) : 0;
    r->kind = COLLECTIVE;
    if (HAS(c, root)) r->peer = root == MPI_ROOT ? own_rank : world_rank(c->comm, root);
    // On the root's side of an intercommunicator, the arguments for a rank's own block mean nothing.
    r->bytes = root == MPI_PROC_NULL || (root == MPI_ROOT && HAS(c, buffer)) ? 0 : share_of(c);
}

// describe_message leaves local a call that MPI will refuse, or whose peer is in another job.
static struct row describe_message(const struct call *c, enum kind kind, int rank, int tag, struct extent e) {
    struct row r = bare_row;
    int peer = world_rank(r.comm = c->comm, rank);
    bool open = peer == ANY || tag == MPI_ANY_TAG;
    if (!c->comm || c->comm->foreign || peer == ABSENT || (tag < 0 && tag != MPI_ANY_TAG) || (kind == SEND && open)) return r;
    r.kind = kind, r.peer = peer, r.tag = tag == MPI_ANY_TAG ? ANY : tag;
    r.bytes = bytes_of(c, e, 0, HAS(c, partitions) ? GET(c, int, partitions) : 1);
    r.wildcard = (r.peer == ANY) | (r.tag == ANY) << 1;
    return r;
}

// describe gives a row for each thing that a call is to do, and returns how many: one or two.
static int describe(const struct call *c, struct row *rows) {
    const struct places *at = &c->function->at;
    int count = 0;
    if (at->to) rows[count++] = describe_message(c, SEND, GET(c, int, to), GET(c, int, tag), at->data);
    if (at->from) rows[count++] = describe_message(c, RECV, GET(c, int, from), GET(c, int, from_tag), at->other.count ? at->other : at->data);
    if (count) return count;
    rows[0] = bare_row;
    rows[0].comm = c->comm;
    if (c->function->share == NOT_COLLECTIVE) rows[0].bytes = bytes_of(c, at->data, 0, 1);
    else if (c->comm && !c->comm->foreign) describe_collective(c, &rows[0]);
    return 1;
}

// read_status puts into a receive's row what really arrived.
static void read_status(struct row *r, const MPI_Status *status) {
    MPI_Count bytes = 0;
    if (r->peer != NOBODY) PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    r->bytes = bytes > 0 ? bytes : 0;
    if (r->peer == ANY && status->MPI_SOURCE >= 0) r->peer = world_rank(r->comm, status->MPI_SOURCE);
    if (r->tag == ANY && status->MPI_TAG >= 0) r->tag = status->MPI_TAG;
}
