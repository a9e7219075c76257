#include "table.h"

#include "process.h"

uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static struct bucket *bucket_of(struct table *t, uint64_t key) { return t->size ? &t->buckets[mix(0, key) & (t->size - 1)] : &t->only; }

static void append_entry(struct bucket *b, struct entry *e) {
    e->next = NULL;
    *(b->first ? &b->last->next : &b->first) = e;
    b->last = e;
}

struct entry *empty_table(struct table *t) {
    struct entry *all = t->only.first;
    for (size_t i = 0; i < t->size; i++)
        if (t->buckets[i].first) {
            t->buckets[i].last->next = all;
            all = t->buckets[i].first;
        }
    free(t->buckets);
    *t = (struct table){0};
    return all;
}

static void grow_table(struct table *t) {
    struct table larger = {.size = t->size ? 2 * t->size : 64, .count = t->count};
    if (!(larger.buckets = allocate(larger.size, sizeof *larger.buckets))) return;
    for (struct entry *e = empty_table(t), *next; e; e = next) {
        next = e->next;
        append_entry(bucket_of(&larger, e->key), e);
    }
    *t = larger;
}

HOT void add_last(struct table *t, struct entry *e) {
    if (++t->count > t->size) grow_table(t);
    append_entry(bucket_of(t, e->key), e);
}

void add_first(struct table *t, struct entry *e) {
    struct bucket *b = bucket_of(t, e->key);
    if (!(e->next = b->first)) b->last = e;
    b->first = e;
    t->count++;
}

struct entry *find_from(struct entry *e, uint64_t key) {
    while (e && e->key != key) e = e->next;
    return e;
}

HOT void *find(struct table *t, uint64_t key) { return find_from(bucket_of(t, key)->first, key); }

HOT void remove_entry(struct table *t, struct entry *e) {
    struct bucket *b = bucket_of(t, e->key);
    struct entry *before = NULL;
    for (struct entry *at = b->first; at != e; at = at->next) before = at;
    *(before ? &before->next : &b->first) = e->next;
    if (b->last == e) b->last = before;
    t->count--;
}

int take_number(struct pool *p) {
    while (p->full < p->words && p->taken[p->full] == UINT64_MAX) p->full++;
    if (p->full == p->words) {
        uint64_t *larger = allocate(2 * p->words + 1, sizeof *larger);
        if (!larger) return 0;
        memset(larger, 0xff, p->words * sizeof *larger);
        free(p->taken);
        p->taken = larger;
        p->words = 2 * p->words + 1;
    }
    int bit = __builtin_ctzll(~p->taken[p->full]);
    p->taken[p->full] |= UINT64_C(1) << bit;
    return 64 * (int)p->full + bit + 1;
}

void release_number(struct pool *p, int number) {
    if (!number--) return;
    size_t at = number / 64;
    p->taken[at] &= ~(UINT64_C(1) << number % 64);
    if (at < p->full) p->full = at;
}
