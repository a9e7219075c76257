// Texts: the names of functions, sites and communicators, and calls' arguments.
// Each distinct text is kept once, and the log spells it once. All here takes the lock.
#pragma once

#include "table.h"

struct text {
    struct entry entry;
    uint64_t number; // from 1, in the order in which the log defines them
    size_t length;
    char chars[];
};

SHARED uint64_t hash_text(const char *text);

SHARED bool starts_with(const char *text, const char *start);

// lower_case ignores the program's locale.
SHARED char lower_case(char c);

// text_of returns NULL, which is how a row says nothing, for a text that is empty or too long.
SHARED const struct text *text_of(const char *chars);

// A draft is a text of any length while it is printed.
struct draft {
    FILE *file;
    char *chars;
    size_t length;
};

SHARED bool open_draft(struct draft *d);

SHARED const struct text *close_draft(struct draft *d);

SHARED __attribute__((format(printf, 1, 2))) const struct text *printed(const char *format, ...);

SHARED const struct text *recall(uint64_t key);

SHARED const struct text *remember(uint64_t key, const struct text *text);

// joined returns two texts with a space between them. Either may be NULL.
SHARED const struct text *joined(const struct text *a, const struct text *b);
