#include "csv.h"

#include "clock.h"
#include "comms.h"
#include "digits.h"
#include "process.h"
#include "sites.h"
#include "texts.h"

#define COLUMNS(thread)                                                                                                             \
    "function,call,kind,peer,tag,bytes,wildcard,comm,request,site," thread "start,end,status,repeat,recv_capacity,file_offset,mpi_" \
    "arguments"

enum { LONGEST_ROW = 512 }; // but for its site and arguments

bool has_comments;

// publish ends the line that was built from line + 1 up to end, and gives it its first byte.
static void publish(char *line, char *end, char first) {
    store(end + 1, '#');
    store(end, '\n');
    store(line, first);
    out.tail += end + 1 - line;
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

static inline char *put_text(char *p, const struct text *t) { return t ? mempcpy(p, t->chars, t->length) : p; }

static inline size_t length_of_text(const struct text *t) { return t ? t->length : 0; }

// put_place writes the site, the thread and the start time.
static inline char *put_place(char *p, struct call *c) {
    p = put_text(p, c->site);
    *p++ = ',';
    if (has_threads) p = put_cell(p, c->thread->number - 1);
    return put_time(p, c, &c->spelled_start, c->start);
}

// put_head writes a row from its second byte up to its start time.
static char *put_head(char *p, struct call *c, const struct row *r) {
    static const struct piece kinds[] = {PIECE("local,"), PIECE("send,"), PIECE("recv,"), PIECE("post,"), PIECE("collective,"), PIECE(",")};
    static const struct piece wildcards[] = {PIECE(","), PIECE("source,"), PIECE("tag,"), PIECE("both,")};
    p = mempcpy(p + 1, c->name->chars + 1, c->name->length - 1);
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

// put_rest writes what follows the repeat count.
static inline char *put_rest(char *p, const struct row *r) {
    *p++ = ',';
    p = put_cell(p, r->capacity > 0 ? r->capacity : ABSENT);
    p = put_cell(p, r->offset > 0 ? r->offset : ABSENT);
    return put_text(p, r->arguments);
}

static inline char *room_for_row(const struct call *c, const struct row *r) {
    return room(LONGEST_ROW + length_of_text(c->site) + length_of_text(r->arguments));
}

void csv_row(struct call *c, const struct row *r, enum ending ending) {
    char *line = room_for_row(c, r);
    if (line) publish(line, put_rest(put_ending(put_head(line, c, r), c, ending), r), c->name->chars[0]);
}

// A template is the text around the request in the rows of one call that have nothing else to say.
static struct {
    size_t before, after;
    char text[LONGEST_ROW + LONGEST_SITE];
} template;

static void cut_template(struct call *c, enum ending ending) {
    char *p = put_cell(put_cell(put_text(template.text, c->name), ABSENT), c->number ? (int64_t)c->number : ABSENT);
    p = stpcpy(p, ",,,,,,"); // from kind to comm
    template.before = p - template.text;
    template.after = put_rest(put_ending(put_place(put_cell(p, ABSENT), c), c, ending), &bare_row) - p;
}

void csv_request(struct call *c, int request, enum ending ending) {
    if (!c->continues) cut_template(c, ending);
    c->continues = true;
    char *line = room_for_row(c, &bare_row);
    if (!line) return;
    char *p = mempcpy(line + 1, template.text + 1, template.before - 1);
    if (request) p = put_number(p, request - 1);
    publish(line, mempcpy(p, template.text + template.before, template.after), template.text[0]);
}

char *csv_tally(char *p, const struct call *c, enum ending ending, uint64_t count) {
    p = put_fraction(put_eight_digits(p, c->end / SECOND), c->end);
    p = mempcpy(p, endings[ending].text, endings[ending].length);
    return put_eight_digits(put_eight_digits(p, count / EIGHT_DIGITS), count);
}

struct span csv_poll(struct call *c, const struct row *r, enum ending ending) {
    char *line = room_for_row(c, r);
    if (!line) return (struct span){0};
    char *tally = put_head(line, c, r), *end = csv_tally(tally, c, ending, 1);
    struct span place = {out.tail + (tally - line), out.tail + (end - line)};
    publish(line, put_rest(end, r), c->name->chars[0]);
    return place;
}

void csv_retract(struct span s) {
    char *text = borrow(s);
    if (!text) return;
    char *last = text + (s.end - s.start) - 1;
    store(text, '#');
    for (char *newline = text; (newline = memchr(newline, '\n', last - newline));) {
        store(newline + 1, '#');
        store(newline, ' ');
    }
    if (s.end == out.tail) {
        store(last, ' ');
        out.tail = s.start;
    } else {
        has_comments = true;
    }
    give_back(s, text);
}

void csv_correct_bytes(char *line, int64_t bytes) {
    enum { CELLS_BEFORE = 5 };
    for (int i = 0; i < CELLS_BEFORE; i++) line = strchr(line, ',') + 1;
    for (char *p = strchr(line, ','); p > line; bytes /= 10) *--p = '0' + bytes % 10;
}

bool open_csv(void) {
    const char *header = has_threads ? COLUMNS("thread,") : COLUMNS("");
    char *line = open_output("csv") ? room(LONGEST_ROW) : NULL;
    if (!line) return false;
    store(line, '#');
    publish(line, stpcpy(line + 1, header + 1), header[0]);
    return true;
}
