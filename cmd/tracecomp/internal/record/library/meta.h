// rank-N.meta, in which a rank says what is no event. docs/internals/log.md has its layout.
// No other rank writes to it, so it needs no file lock.
#pragma once

#include "texts.h"

SHARED void state_stop(const char *cause);
SHARED void state_threads(int count);

// state_seen takes the seconds since 1970.
SHARED void state_seen(int64_t time);

// open_meta returns 0, or an error: EEXIST if the folder has this rank already.
SHARED int open_meta(void);

SHARED void close_meta(void);

SHARED void print_numbers(FILE *f, const char *key, const int *numbers, int count);

SHARED void print_string(FILE *f, const char *key, const char *value);

// remark leaves a sentence for the user.
SHARED void remark(const char *text);

// declare completes an entry, and appends it. A trace that went on without it would mislead.
SHARED void declare(struct draft *entry);
