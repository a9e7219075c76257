// A hash table whose keys may repeat, and a pool of numbers.
#pragma once

#include "base.h"

struct entry {
    struct entry *next;
    uint64_t key;
};

struct bucket {
    struct entry *first, *last;
};

struct table {
    struct bucket *buckets;
    size_t size, count;
    struct bucket only; // serves until the table first grows
};

SHARED uint64_t mix(uint64_t hash, uint64_t value);

// empty_table returns the entries as one list, with those of a key still in order.
SHARED struct entry *empty_table(struct table *t);

SHARED void add_last(struct table *t, struct entry *e);

SHARED void add_first(struct table *t, struct entry *e);

SHARED struct entry *find_from(struct entry *e, uint64_t key);

SHARED void *find(struct table *t, uint64_t key);

SHARED void remove_entry(struct table *t, struct entry *e);

// A pool hands out the lowest free number from 1, so that loops repeat exactly.
struct pool {
    uint64_t *taken;
    size_t words, full; // the words before full have no free bit
};

SHARED int take_number(struct pool *p);

SHARED void release_number(struct pool *p, int number);
