#include "polls.h"

#include "csv.h"
#include "log.h"
#include "output.h"
#include "process.h"
#include "rows.h"
#include "table.h"
#include "threads.h"

static struct poll *find_poll(struct thread *t, uint64_t key) {
    for (int i = 0; i < t->open_polls; i++)
        if (t->polls[i].key == key) return &t->polls[i];
    return NULL;
}

uint64_t hash_row(uint64_t hash, const struct row *r) { return mix(mix(mix(mix(hash, r->peer), r->tag), r->request), (word)r->comm); }

void count_poll(struct call *c, const struct row *r, enum ending ending) {
    struct thread *t = c->thread;
    t->spin.count++, t->spin.inside += c->end - c->start;
    uint64_t function_key = mix((word)c->name, ending), key = hash_row(mix(function_key, (word)c->site), r);
    struct poll *poll = find_poll(t, key);
    if (!poll && t->open_polls >= MOST_POLLS) {
        key = function_key, r = &bare_row;
        poll = find_poll(t, key);
    }
    if (poll) {
        char *tally = borrow(poll->tally);
        if (!tally) return;
        if (settings.binary) log_tally(tally, c, ++poll->count);
        else csv_tally(tally, c, ending, ++poll->count);
        give_back(poll->tally, tally);
        return;
    }
    withdraw(t);
    struct span tally = settings.binary ? log_poll(c, r, ending) : csv_poll(c, r, ending);
    if (tally.end) t->polls[t->open_polls++] = (struct poll){key, 1, tally};
}
