// Rows of the CSV format. Digits are written by hand, as printf would take most of a call's budget.

#define COLUMNS(thread) "function,call,kind,peer,tag,bytes,wildcard,comm,request,site," thread "start,end,status,repeat"

enum kind { LOCAL, SEND, RECV, POST, COLLECTIVE };
enum ending { RETURNED, BLOCKED, CANCELLED, FAILED };
enum { ANY = -1, NOBODY = -2, ABSENT = -3 };

struct row {
    enum kind kind;
    enum ending ending;
    int peer, tag;
    int64_t bytes;
    int wildcard; // 1 for the source, 2 for the tag
    int request;  // from 1, and written from 0
    struct comm *comm;
};

static const struct row bare_row = {.peer = ABSENT, .tag = ABSENT, .bytes = ABSENT};
static bool has_thread_column;

// A piece is short text that is copied whole, padding and all, which is quicker than by its length.
struct piece {
    char text[15];
    uint8_t length;
};
#define PIECE(text) {text, sizeof text - 1}

static inline char *put_piece(char *p, const struct piece *piece) {
    memcpy(p, piece->text, sizeof piece->text);
    return p + piece->length;
}

enum { EIGHT_DIGITS = 100000000 };
static const uint64_t zero_digits = 0x3030303030303030;

// eight_digits returns the digits of n, one a byte with the first lowest. It divides all the parts of a word at once.
static inline uint64_t eight_digits(uint32_t n) {
    uint64_t halves = n / 10000 | (uint64_t)(n % 10000) << 32;
    uint64_t hundreds = halves * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

static inline char *put_word(char *p, uint64_t bytes, int length) {
    bytes = htole64(bytes);
    memcpy(p, &bytes, sizeof bytes);
    return p + length;
}

static inline char *put_eight_digits(char *p, uint64_t n) { return put_word(p, eight_digits(n % EIGHT_DIGITS) | zero_digits, 8); }

static char *put_long_number(char *p, uint64_t n) {
    if (n >= EIGHT_DIGITS) return put_eight_digits(put_long_number(p, n / EIGHT_DIGITS), n);
    uint64_t digits = eight_digits(n);
    int zeros = __builtin_ctzll(digits) / 8;
    return put_word(p, (digits | zero_digits) >> 8 * zeros, 8 - zeros);
}

static inline char *put_number(char *p, uint64_t n) {
    if (n >= 10) return put_long_number(p, n);
    *p = '0' + n;
    return p + 1;
}

static inline char *put_cell(char *p, int64_t value) {
    static const struct piece words[] = {[-ANY] = PIECE("any"), [-NOBODY] = PIECE("null")};
    if (value >= 0) p = put_number(p, value);
    else if (value != ABSENT) p = put_piece(p, &words[-value]);
    *p = ',';
    return p + 1;
}

static inline char *put_fraction(char *p, uint64_t time) {
    uint32_t fraction = time % SECOND;
    *p = '.';
    p[1] = '0' + fraction / EIGHT_DIGITS;
    p = put_eight_digits(p + 2, fraction);
    *p = ',';
    return p + 1;
}

// put_time spells a time once for all the rows of a call.
static inline char *put_time(char *p, const struct call *c, struct spelled_time *spelled, uint64_t time) {
    if (!c->number) return put_fraction(put_number(p, time / SECOND), time);
    if (!spelled->length) {
        memset(spelled->text, 0, sizeof spelled->text); // no stray newline may reach the file
        spelled->length = put_fraction(put_number(spelled->text, time / SECOND), time) - spelled->text;
    }
    memcpy(p, spelled->text, sizeof spelled->text);
    return p + spelled->length;
}

// put_place writes the site, the thread and the start time.
static inline char *put_place(char *p, struct call *c) {
    p = mempcpy(p, c->site->name, c->site->length);
    *p++ = ',';
    if (has_thread_column) p = put_cell(p, c->thread->number - 1);
    return put_time(p, c, &c->spelled_start, c->start);
}

// put_head writes a row from its second byte up to its start time.
static char *put_head(char *p, struct call *c, const struct row *r) {
    static const struct piece kinds[] = {PIECE("local,"), PIECE("send,"), PIECE("recv,"), PIECE("post,"), PIECE("collective,")};
    static const struct piece wildcards[] = {PIECE(","), PIECE("source,"), PIECE("tag,"), PIECE("both,")};
    memcpy(p + 1, c->function->name + 1, sizeof c->function->name - 1);
    p += c->function->name_length;
    *p++ = ',';
    p = put_cell(p, c->number ? (int64_t)c->number : ABSENT);
    p = put_piece(p, &kinds[r->kind]);
    p = put_cell(put_cell(put_cell(p, r->peer), r->tag), r->bytes);
    p = put_piece(p, &wildcards[r->wildcard]);
    if (r->comm && r->comm != world) p = stpcpy(p, r->comm->name);
    *p++ = ',';
    p = put_cell(p, r->request ? r->request - 1 : ABSENT);
    return put_place(p, c);
}

static const struct piece endings[] = {PIECE(","), PIECE("blocked,"), PIECE("cancelled,"), PIECE("failed,")};

static inline char *put_ending(char *p, struct call *c, enum ending ending) {
    p = ending == BLOCKED ? put_cell(p, ABSENT) : put_time(p, c, &c->spelled_end, c->end);
    return put_piece(p, &endings[ending]);
}

// The functions below need the lock.

static void write_row(struct call *c, const struct row *r, enum ending ending) {
    char *line = room(LONGEST_ROW);
    if (line) publish(line, put_ending(put_head(line, c, r), c, ending), c->function->name[0]);
}

// A stencil is the text around the request in the rows of one call that have
// nothing else to say: a reader takes the rest from the request's start.
struct stencil {
    size_t before, after;
    char text[LONGEST_ROW];
};

static void cut_stencil(struct stencil *s, struct call *c, enum ending ending) {
    char *p = put_cell(put_cell(stpcpy(s->text, c->function->name), ABSENT), c->number ? (int64_t)c->number : ABSENT);
    p = stpcpy(p, ",,,,,,"); // from kind to comm
    s->before = p - s->text;
    s->after = put_ending(put_place(put_cell(p, ABSENT), c), c, ending) - p;
}

static void write_request(const struct stencil *s, int request) {
    char *line = room(LONGEST_ROW);
    if (!line) return;
    char *p = mempcpy(line + 1, s->text + 1, s->before - 1);
    if (request) p = put_number(p, request - 1);
    publish(line, mempcpy(p, s->text + s->before, s->after), s->text[0]);
}

static void withdraw(struct thread *t) {
    retract(t->announced);
    t->announced = (struct span){0};
}

// begin_rows comes before the rows of a call.
static void begin_rows(struct call *c, bool several) {
    static uint64_t calls;
    withdraw(c->thread);
    if (several && !c->number) c->number = ++calls;
}

// announce_row says that the call is blocked, until the thread next writes.
static void announce_row(struct call *c, const struct row *r) {
    struct span *announced = &c->thread->announced;
    if (!announced->end) announced->start = out.tail;
    write_row(c, r, BLOCKED);
    announced->end = out.tail;
}

// begin_result comes before the rows of a call that did something, and so ends a run of polls.
static void begin_result(struct call *c, bool several) {
    begin_rows(c, several);
    c->thread->open_polls = 0;
    c->thread->spin.key = 0;
}

// The functions below take the lock.

static void announce(struct call *c, const struct row *rows, int count) {
    if (!c->function->waits) return;
    pthread_mutex_lock(&lock);
    begin_rows(c, count > 1);
    for (int i = 0; i < count; i++) announce_row(c, &rows[i]);
    pthread_mutex_unlock(&lock);
}

static void emit(struct call *c, const struct row *rows, int count) {
    pthread_mutex_lock(&lock);
    begin_result(c, count > 1);
    for (int i = 0; i < count; i++) write_row(c, &rows[i], rows[i].ending);
    pthread_mutex_unlock(&lock);
}
