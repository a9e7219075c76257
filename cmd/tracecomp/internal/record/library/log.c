#include "log.h"

#include "comms.h"
#include "process.h"
#include "stretches.h"

#define LOG_SIGNATURE "\x89TCL\r\n\x1a\n\x02" // with the version
enum { LONGEST_RECORD = 160 };

// A record's first byte has its type in the low bits: a row's kind plus 1, or this.
enum { TEXT_RECORD = 7, ENDING_SHIFT = 3, CONTINUES = 1 << 5, WITHDRAWN = 1 << 6, TALLY = 1 << 7 };

// The fields that a row may have. The usual ones have the bits that fit in one byte.
enum { F_REQUEST, F_PEER, F_TAG, F_BYTES, F_ARGUMENTS, F_CAPACITY, F_COMM, F_WILDCARD, F_OFFSET, F_THREAD };

int64_t last_start;

static inline char *put_varint(char *p, uint64_t n) {
    for (; n >= 0x80; n >>= 7) *p++ = n | 0x80;
    *p = n;
    return p + 1;
}

static inline void publish_record(char *record, char *end, int first) {
    store(end, 0);
    store(record, first);
    out.tail += end - record;
}

void log_text(const struct text *t) {
    char *record = room(LONGEST_RECORD + t->length);
    if (record) publish_record(record, mempcpy(put_varint(record + 1, t->length), t->chars, t->length), TEXT_RECORD);
}

// log_fields fills in the mask last, so that it tests each field once.
static HOT char *log_fields(char *mask_place, const struct call *c, const struct row *r) {
    int thread = has_threads ? c->thread->number - 1 : 0;
    bool has_long_mask = r->wildcard || r->offset > 0 || thread > 0;
    char *p = mask_place + 1 + has_long_mask;
    unsigned mask = 0;
#define FIELD(bit, is_present, value) \
    if (is_present) mask |= 1 << bit, p = put_varint(p, value)
    FIELD(F_REQUEST, r->request, r->request);
    FIELD(F_PEER, r->peer != ABSENT, r->peer - ABSENT);
    FIELD(F_TAG, r->tag != 0 && r->tag != ABSENT, (int64_t)r->tag - ANY);
    FIELD(F_BYTES, r->bytes > 0, r->bytes);
    FIELD(F_ARGUMENTS, r->arguments, r->arguments->number);
    FIELD(F_CAPACITY, r->capacity > 0, r->capacity);
    FIELD(F_COMM, r->comm && r->comm != world && r->comm->text, r->comm->text->number);
    if (has_long_mask) {
        FIELD(F_WILDCARD, r->wildcard, r->wildcard);
        FIELD(F_OFFSET, r->offset > 0, r->offset);
        FIELD(F_THREAD, thread > 0, thread);
    }
#undef FIELD
    put_varint(mask_place, mask);
    return p;
}

// log_call writes what the rows of one call share, but for its end.
static inline char *log_call(char *p, const struct call *c) {
    int64_t step = c->start - last_start;
    last_start = c->start;
    p = put_varint(p, c->name->number);
    p = put_varint(p, c->site ? c->site->number : 0);
    return put_varint(p, (uint64_t)step << 1 ^ (uint64_t)(step >> 63));
}

// log_ending completes a record whose fields end at p.
static inline void log_ending(char *record, char *p, struct call *c, enum kind kind, enum ending ending) {
    int first = (kind + 1) | ending << ENDING_SHIFT | (c->continues ? CONTINUES : 0);
    if (!c->continues) p = put_varint(log_call(p, c), ending == BLOCKED ? 0 : c->end - c->start);
    c->continues = true;
    publish_record(record, p, first);
}

void log_row(struct call *c, const struct row *r, enum ending ending) {
    char *record = room(LONGEST_RECORD);
    if (record) log_ending(record, log_fields(record + 1, c, r), c, r->kind, ending);
}

inline void log_request(struct call *c, int request, enum ending ending) {
    if (has_threads || !request) {
        struct row r = bare_row;
        r.kind = UNSTATED, r.request = request;
        log_row(c, &r, ending);
        return;
    }
    char *record = room(LONGEST_RECORD);
    if (record) log_ending(record, put_varint(put_varint(record + 1, 1 << F_REQUEST), request), c, UNSTATED, ending);
}

char *log_tally(char *p, const struct call *c, uint64_t count) {
    uint64_t words[2] = {htole64(c->end), htole64(count)};
    return mempcpy(p, words, sizeof words);
}

struct span log_poll(struct call *c, const struct row *r, enum ending ending) {
    char *record = room(LONGEST_RECORD);
    if (!record) return (struct span){0};
    char *tally = log_call(log_fields(record + 1, c, r), c), *end = log_tally(tally, c, 1);
    struct span place = {out.tail + (tally - record), out.tail + (end - record)};
    publish_record(record, end, (r->kind + 1) | ending << ENDING_SHIFT | TALLY);
    return place;
}

void log_withdraw(struct span s) {
    char *record = borrow(s);
    if (!record) return;
    store(record, *record | WITHDRAWN);
    give_back(s, record);
}

inline void log_retract(struct span s, int64_t start_before) {
    if (s.end != out.tail) {
        log_withdraw(s);
        return;
    }
    char *record = borrow(s);
    if (!record) return;
    store(record, 0);
    out.tail = s.start, last_start = start_before;
    give_back(s, record);
}

static char *skip_varint(char *p) {
    while (*p & 0x80) p++;
    return p + 1;
}

void log_correct_bytes(char *record, int64_t bytes) {
    char *p = skip_varint(record + 1);
    for (int field = 0; field < F_BYTES; field++)
        if (record[1] & 1 << field) p = skip_varint(p);
    for (char *end = skip_varint(p); p < end; p++, bytes >>= 7) *p = (*p & 0x80) | (bytes & 0x7f);
}

bool open_log(void) {
    char head[1024] = "", *header = stpcpy(head, LOG_SIGNATURE);
    char *end = put_varint(put_varint(put_varint(header + HEADER_SIZE, own_rank), world_size), has_threads);
    fill_header(header, (struct span){header - head, end - head});
    if (!open_output("events")) return false;
    int error = write_at(out.fd, head, sizeof head, 0);
    if (error) give_up(error);
    out.tail = end - head, out.size = sizeof head;
    header = room(HEADER_SIZE + 1);
    if (header) begin_stretch(header);
    return header;
}
