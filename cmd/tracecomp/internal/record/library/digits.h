// Numbers as text. Digits are written by hand, as printf would take most of a call's budget.
#pragma once

#include "base.h"

// A piece is short text that is copied whole, padding and all, which is quicker than by its length.
struct piece {
    char text[15];
    uint8_t length;
};
#define PIECE(text) \
    { text, sizeof text - 1 }
SHARED char *put_piece(char *p, const struct piece *piece);

enum { EIGHT_DIGITS = 100000000 };

SHARED char *put_eight_digits(char *p, uint64_t n);

SHARED char *put_number(char *p, uint64_t n);

SHARED char *put_cell(char *p, int64_t value);

SHARED char *put_fraction(char *p, uint64_t time);
