// Calls that send, receive, join a collective or make a communicator: blocking, non-blocking and persistent.

static int next_child(const struct call *c) { return HAS(c, child) && c->comm ? ++c->comm->children : 0; }

static void adopt_result(const struct call *c, int child_number) {
    if (HAS(c, child)) adopt_child(*GET(c, MPI_Comm *, child), c->comm, child_number);
    if (!HAS(c, group_comm)) return;
    uint64_t label = HAS(c, label) && c->comm ? mix(hash_text(c->comm->name), GET(c, int, label)) : 0;
    adopt_group(*GET(c, MPI_Comm *, group_comm), label);
}

static int record_blocking(struct call *c) {
    struct row rows[2];
    MPI_Status own, *status = want_status(c, &own);
    int result, count = describe(c, rows), child_number = next_child(c);
    c->start = now();
    announce(c, rows, count);
    if (!perform(c, &result)) {
        emit(c, &bare_row, 1);
        return result;
    }
    if (rows[count - 1].kind == RECV) read_status(&rows[count - 1], status);
    emit(c, rows, count);
    adopt_result(c, child_number);
    return result;
}

static int start_operation(struct call *c, bool persistent) {
    struct row rows[2];
    int result, count = describe(c, rows);
    pthread_mutex_lock(&lock);
    struct operation *op = new_operation(c, rows, count);
    pthread_mutex_unlock(&lock);
    if (!op) return forward(c);
    op->persistent = persistent, op->active = !persistent, op->child_number = next_child(c);
    c->start = now();
    bool started = perform(c, &result);
    if (started && op->child_number) op->child = *GET(c, MPI_Comm *, child);

    pthread_mutex_lock(&lock);
    begin_result(c, started && count > 1);
    if (started) {
        for (int i = 0; i < count; i++) {
            struct row r = op->rows[i];
            if (persistent) r.kind = LOCAL;
            write_row(c, &r, RETURNED);
        }
        MPI_Request *handle = GET(c, MPI_Request *, request);
        file_operation(&requests, op, (word)*handle, handle);
    } else {
        write_row(c, &bare_row, RETURNED);
        drop_operation(op);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static int record_nonblocking(struct call *c) { return start_operation(c, false); }
static int record_persistent(struct call *c) { return start_operation(c, true); }

// length_of returns how many requests a call has, or -1 if it cannot be recorded.
static int length_of(struct call *c) {
    int length = HAS(c, length) ? GET(c, int, length) : 1;
    return length < 0 || (length && !WORD(c, requests)) || !make_room(c->thread, length + 1) ? -1 : length;
}

// act_on_requests records a call that does one thing to each of its requests.
static int act_on_requests(struct call *c, struct row (*act)(struct operation *, const MPI_Request *)) {
    MPI_Request *handles = GET(c, MPI_Request *, requests);
    int result, length = length_of(c), written = 0;
    if (length < 0) return forward(c);
    pthread_mutex_lock(&lock);
    claim_requests(c, handles, length);
    pthread_mutex_unlock(&lock);
    c->start = now();
    bool done = perform(c, &result);

    pthread_mutex_lock(&lock);
    begin_result(c, length > 1);
    for (int i = 0; done && i < length; i++) {
        if (!c->thread->claimed[i]) continue;
        struct row r = act(c->thread->claimed[i], &handles[i]);
        write_row(c, &r, RETURNED);
        written++;
    }
    if (!written) write_row(c, &bare_row, RETURNED);
    settle_claims(c, length);
    pthread_mutex_unlock(&lock);
    return result;
}

static struct row naming_row(const struct operation *op) {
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

static int record_start(struct call *c) { return act_on_requests(c, activate); }
static int record_free(struct call *c) { return act_on_requests(c, discard); }

// A cancel claims nothing, since another thread may be waiting for its request.
static int record_cancel(struct call *c) {
    struct row r = bare_row;
    MPI_Request *handle = GET(c, MPI_Request *, requests);
    pthread_mutex_lock(&lock);
    struct operation *op = handle ? find(&requests, (word)*handle) : NULL;
    if (op) {
        op->cancelling = true;
        r = naming_row(op);
    }
    pthread_mutex_unlock(&lock);
    int result;
    c->start = now();
    perform(c, &result);
    emit(c, &r, 1);
    return result;
}
