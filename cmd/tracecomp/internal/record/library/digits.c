#include "digits.h"

#include "clock.h"
#include "comms.h"

inline char *put_piece(char *p, const struct piece *piece) {
    memcpy(p, piece->text, sizeof piece->text);
    return p + piece->length;
}
static const uint64_t zero_digits = 0x3030303030303030;

// eight_digits returns the digits of n, one a byte with the first lowest. It divides all the parts of a word at once.
static inline uint64_t eight_digits(uint32_t n) {
    uint64_t halves = n / 10000 | (uint64_t)(n % 10000) << 32;
    uint64_t hundreds = halves * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

static inline char *put_word(char *p, uint64_t bytes, int length) {
    bytes = htole64(bytes);
    memcpy(p, &bytes, sizeof bytes);
    return p + length;
}

inline char *put_eight_digits(char *p, uint64_t n) { return put_word(p, eight_digits(n % EIGHT_DIGITS) | zero_digits, 8); }

static char *put_long_number(char *p, uint64_t n) {
    if (n >= EIGHT_DIGITS) return put_eight_digits(put_long_number(p, n / EIGHT_DIGITS), n);
    uint64_t digits = eight_digits(n);
    int zeros = __builtin_ctzll(digits) / 8;
    return put_word(p, (digits | zero_digits) >> 8 * zeros, 8 - zeros);
}

inline char *put_number(char *p, uint64_t n) {
    if (n >= 10) return put_long_number(p, n);
    *p = '0' + n;
    return p + 1;
}

inline char *put_cell(char *p, int64_t value) {
    static const struct piece words[] = {[-ANY] = PIECE("any"), [-NOBODY] = PIECE("null")};
    if (value >= 0) p = put_number(p, value);
    else if (value != ABSENT) p = put_piece(p, &words[-value]);
    *p = ',';
    return p + 1;
}

inline char *put_fraction(char *p, uint64_t time) {
    uint32_t fraction = time % SECOND;
    *p = '.';
    p[1] = '0' + fraction / EIGHT_DIGITS;
    p = put_eight_digits(p + 2, fraction);
    *p = ',';
    return p + 1;
}
