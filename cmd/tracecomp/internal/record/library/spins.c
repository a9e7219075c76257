#include "spins.h"

#include "clock.h"
#include "log.h"
#include "process.h"
#include "requests.h"
#include "rows.h"

// A spin is first watched after this time, which keeps short ones cheap. It is then reviewed at the same interval.
enum { REVIEW_INTERVAL = SECOND / 4, MOST_KEPT_POLLS = 4096 };

struct kept_poll {
    struct entry entry;
    struct kept_poll *next;
    const struct text *name, *site;
    int64_t last_made;
    struct span announced; // empty unless it is in the thread's announcement
    struct row row;
    int request_count, requests[]; // in place of the row
};

static struct usage usage_of_thread(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct usage){read_clock(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw};
}

// does_no_work tells a thread that waits from one that computes, and tests now and then. The time inside
// the polls is not enough for that, since a library may yield a crowded processor there.
static bool does_no_work(const struct spin *s, int64_t time) {
    const int64_t little_work = SECOND / 20000, some_work = SECOND / 500; // for each poll or nap
    struct usage usage = usage_of_thread();
    int64_t elapsed = time - s->watched_since, outside = elapsed - s->inside;
    int64_t cpu_time = usage.cpu_time - s->usage.cpu_time, naps = usage.naps - s->usage.naps;
    bool spins = s->inside >= elapsed / 8 && (cpu_time < s->count * little_work || outside < cpu_time / 2);
    bool sleeps = cpu_time < naps * (cpu_time < elapsed / 8 ? some_work : little_work);
    return spins || sleeps;
}

// is_current holds for a poll that was made in the later half of the spin.
static bool is_current(const struct spin *s, const struct kept_poll *p, int64_t time) {
    return time - p->last_made <= p->last_made - s->since;
}

static void announce_poll(struct call *c, struct kept_poll *p) {
    struct call poll = {.thread = c->thread, .name = p->name, .site = p->site, .start = c->start};
    if (p->request_count > 1) number_call(&poll);
    p->announced.start = out.tail;
    if (!p->request_count) write_row(&poll, &p->row, BLOCKED);
    for (int i = 0; i < p->request_count; i++) write_request(&poll, p->requests[i], BLOCKED);
    p->announced.end = out.tail;
}

static void review_spin(struct call *c) {
    struct thread *t = c->thread;
    struct spin *s = &t->spin;
    s->next_review = c->end + REVIEW_INTERVAL;
    if (!does_no_work(s, c->end)) {
        withdraw(t);
        return;
    }
    bool has_changed = !s->is_announced;
    for (struct kept_poll *p = s->first; p; p = p->next) has_changed |= is_current(s, p, c->end) != (p->announced.end > 0);
    if (!has_changed) return;
    begin_announcement(c, false);
    for (struct kept_poll *p = s->first; p; p = p->next) {
        p->announced = (struct span){0};
        if (is_current(s, p, c->end)) announce_poll(c, p);
    }
    end_announcement(c);
    s->is_announced = true;
}

static uint64_t key_of_poll(const struct call *c, uint64_t awaited) { return mix(mix(awaited, (word)c->site), (word)c->name); }

bool note_failed_poll(struct call *c, uint64_t awaited) {
    struct spin *s = &c->thread->spin;
    if (!s->has_begun) *s = (struct spin){.has_begun = true, .since = c->start};
    if (c->end - s->since < REVIEW_INTERVAL) return false;
    if (!s->watched_since) s->watched_since = c->end, s->inside = s->count = 0, s->usage = usage_of_thread();

    struct kept_poll *p = find(&s->polls, key_of_poll(c, awaited));
    // An announcement that lacks one of the polls might show a deadlock where there is none.
    if (!p || !p->announced.end) withdraw(c->thread);
    if (!p) {
        s->next_review = c->end + REVIEW_INTERVAL;
        return s->polls.count < MOST_KEPT_POLLS;
    }
    p->last_made = c->end;
    if (c->end >= s->next_review) review_spin(c);
    return false;
}

void keep_poll(struct call *c, uint64_t awaited, const struct row *r, int claims) {
    struct spin *s = &c->thread->spin;
    struct kept_poll *p = allocate(1, sizeof *p + 2 * claims * sizeof *p->requests);
    if (!p) return;
    p->entry.key = key_of_poll(c, awaited), p->name = c->name, p->site = c->site, p->last_made = c->end;
    p->row = r ? *r : bare_row;
    retain(p->row.comm);
    for (int i = 0; i < claims; i++) {
        const struct operation *op = c->thread->arrays.claimed[i];
        for (int j = 0; is_awaited(op) && j < op->count; j++) p->requests[p->request_count++] = op->rows[j].request;
    }
    add_last(&s->polls, &p->entry);
    *(s->last ? &s->last->next : &s->first) = p;
    s->last = p;
}

void withdraw_polls(struct thread *t) {
    for (struct kept_poll *p = t->spin.first; p; p = p->next)
        if (p->announced.end > p->announced.start) log_withdraw(p->announced);
}

__attribute__((noinline)) void end_spin(struct thread *t) {
    for (struct kept_poll *p = t->spin.first; p; p = p->next) release(p->row.comm);
    free_entries(&t->spin.polls);
    t->spin = (struct spin){0};
}
