// The wait and test families.

// announce_claims needs the lock. Past a limit, one bare row stands for the remaining requests.
static void announce_claims(struct call *c, int length) {
    const int most = 1024;
    int rows = 0;
    begin_rows(c, length > 1 || (length && c->thread->claimed[0] && c->thread->claimed[0]->count > 1));
    struct stencil blocked;
    cut_stencil(&blocked, c, BLOCKED);
    c->thread->announced.start = out.tail;
    for (int i = 0; i < length && rows < most; i++) {
        const struct operation *op = c->thread->claimed[i];
        for (int j = 0; op && op->active && j < op->count; j++, rows++) write_request(&blocked, op->rows[j].request);
    }
    if (!rows || rows >= most) write_request(&blocked, 0);
    c->thread->announced.end = out.tail;
}

// An outcome says which requests a call completed: number k is at indices[k], or at k, and has statuses[k].
struct outcome {
    int count;
    const int *indices;
    bool failed; // a poll that found nothing
};

static struct outcome outcome_of(const struct call *c, int length) {
    if (HAS(c, flag) && !*GET(c, int *, flag)) return (struct outcome){.failed = true};
    if (HAS(c, index)) return (struct outcome){*GET(c, int *, index) != MPI_UNDEFINED, GET(c, int *, index), false};
    if (!HAS(c, done)) return (struct outcome){length, NULL, false};
    int count = *GET(c, int *, done);
    return (struct outcome){count == MPI_UNDEFINED ? 0 : count, GET(c, int *, indices), count == 0};
}

static struct operation *completed(const struct call *c, const struct outcome *o, int k) {
    return c->thread->claimed[o->indices ? o->indices[k] : k];
}

// end_operation asks MPI what became of an operation, and so runs without the lock.
static void end_operation(struct operation *op, const MPI_Status *status) {
    int cancelled = 0;
    if (op->cancelling || op->rows[0].kind == POST) PMPI_Test_cancelled(status, &cancelled);
    op->ended = true;
    for (int j = 0; j < op->count; j++) {
        struct row *r = &op->endings[j];
        *r = ending_row(&op->rows[j]);
        if (cancelled) r->ending = CANCELLED;
        else if (r->kind == RECV) read_status(r, status);
    }
    if (op->child_number) adopt_child(op->child, op->rows[0].comm, op->child_number);
}

static void count_idle_test(struct call *c, int length, bool failed) {
    count_poll(c, &bare_row, failed ? FAILED : RETURNED);
    uint64_t awaited = 0;
    for (int i = 0; i < length; i++) awaited = mix(awaited, (word)c->thread->claimed[i]);
    if (starts_spinning(c, awaited) && failed) announce_claims(c, length);
}

static void write_endings(struct call *c, const struct outcome *o, int rows) {
    struct stencil returned;
    begin_result(c, rows > 1);
    cut_stencil(&returned, c, RETURNED);
    if (!rows) write_request(&returned, 0);
    for (int k = 0; k < o->count; k++) {
        const struct operation *op = completed(c, o, k);
        for (int j = 0; op && op->ended && j < op->count; j++) {
            const struct row *r = &op->endings[j];
            if (r->kind == LOCAL && r->ending == RETURNED) write_request(&returned, r->request);
            else write_row(c, r, r->ending);
        }
    }
}

static int record_completion(struct call *c) {
    int result, length = length_of(c), rows = 0;
    if (length < 0) return forward(c);
    MPI_Status *statuses = want_status(c, c->thread->statuses);
    c->start = now();
    pthread_mutex_lock(&lock);
    claim_requests(c, GET(c, MPI_Request *, requests), length);
    if (c->function->waits) announce_claims(c, length);
    pthread_mutex_unlock(&lock);

    struct outcome o = perform(c, &result) ? outcome_of(c, length) : (struct outcome){0};
    bool errors_in_statuses = result != MPI_SUCCESS && HAS(c, length) && !HAS(c, index);
    for (int k = 0; k < o.count; k++) {
        struct operation *op = completed(c, &o, k);
        if (!op || !op->active || (errors_in_statuses && statuses[k].MPI_ERROR == MPI_ERR_PENDING)) continue;
        end_operation(op, &statuses[k]);
        rows += op->count;
    }

    pthread_mutex_lock(&lock);
    if (rows || c->function->waits) write_endings(c, &o, rows);
    else count_idle_test(c, length, o.failed);
    settle_claims(c, length);
    pthread_mutex_unlock(&lock);
    return result;
}
