#include "rows.h"

#include "csv.h"
#include "log.h"
#include "output.h"
#include "process.h"
#include "spins.h"
#include "stretches.h"
#include "words.h"

HOT void write_row(struct call *c, const struct row *r, enum ending ending) {
    if (settings.binary) log_row(c, r, ending);
    else csv_row(c, r, ending);
}

inline void write_request(struct call *c, int request, enum ending ending) {
    if (settings.binary) log_request(c, request, ending);
    else csv_request(c, request, ending);
}

HOT void withdraw(struct thread *t) {
    if (t->announced.end > t->announced.start) {
        if (!settings.binary) csv_retract(t->announced);
        else if (t->spin.is_announced) withdraw_polls(t);
        else log_retract(t->announced, t->start_before);
        t->spin.is_announced = false;
    }
    t->announced = (struct span){0};
}

inline void number_call(struct call *c) {
    static uint64_t calls;
    if (!c->number) c->number = ++calls;
}

// begin_rows comes before the rows of a call.
static HOT void begin_rows(struct call *c, bool several) {
    withdraw(c->thread);
    if (several) number_call(c);
    c->continues = false;
}

inline void begin_announcement(struct call *c, bool several) {
    begin_rows(c, several);
    c->thread->announced.start = out.tail;
    c->thread->start_before = last_start;
}

inline void end_announcement(struct call *c) { c->thread->announced.end = out.tail; }

void announce_rows(struct call *c, const struct row *rows, int count) {
    begin_announcement(c, count > 1);
    for (int i = 0; i < count; i++) write_row(c, &rows[i], BLOCKED);
    end_announcement(c);
}

HOT void begin_result(struct call *c, bool several) {
    begin_rows(c, several);
    c->thread->open_polls = 0;
    if (c->thread->spin.watched_since) end_spin(c->thread);
    c->thread->spin.has_begun = false;
    if (settings.binary && out.tail - stretch_start >= STRETCH_SIZE) next_stretch();
}

void announce(struct call *c, const struct row *rows, int count) {
    if (!c->function->waits) return;
    c->rows = rows, c->row_count = count;
    take_lock();
    announce_rows(c, rows, count);
    drop_lock();
}

void emit(struct call *c, const struct row *rows, int count) {
    take_lock();
    begin_result(c, count > 1);
    for (int i = 0; i < count; i++) write_row(c, &rows[i], rows[i].ending);
    drop_lock();
}

void emit_refusal(struct call *c, int error) {
    if (c->refused) return;
    struct row r = bare_row;
    r.comm = c->comm, r.arguments = error_text(error);
    emit(c, &r, 1);
}
