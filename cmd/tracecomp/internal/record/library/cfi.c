#include "cfi.h"

#include "modules.h"

static uint64_t take_digits(const uint8_t **p, bool is_signed) {
    uint64_t value = 0;
    int shift = 0;
    uint8_t byte;
    do {
        byte = *(*p)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

uint64_t take_unsigned(const uint8_t **p) { return take_digits(p, false); }

int64_t take_signed(const uint8_t **p) { return take_digits(p, true); }

int64_t take_fixed(const uint8_t **p, int size, bool is_signed) {
    uint64_t value = 0;
    memcpy(&value, *p, size);
    *p += size;
    int unused = 64 - 8 * size;
    return is_signed ? (int64_t)(value << unused) >> unused : (int64_t)value;
}

// The bits of a pointer's encoding.
enum { SIZE_BITS = 0x07, IS_SIGNED = 0x08, FROM_ITSELF = 0x10, FROM_INDEX = 0x30, ORIGIN_BITS = 0x70, FOUR_BYTES = 3 };

static uintptr_t take_pointer(const uint8_t **p, uint8_t encoding) {
    static const int sizes[] = {8, 0, 2, 4, 8, 8, 8, 8};
    uintptr_t origin = (encoding & ORIGIN_BITS) == FROM_ITSELF ? (uintptr_t)*p : 0;
    int size = sizes[encoding & SIZE_BITS];
    return origin + (size ? (uint64_t)take_fixed(p, size, encoding & IS_SIGNED) : take_digits(p, encoding & IS_SIGNED));
}

// find_entry returns the entry of the last function that starts at an address or before it.
static const uint8_t *find_entry(const uint8_t *index, uintptr_t address) {
    if (!index || index[0] != 1 || index[3] != (FROM_INDEX | IS_SIGNED | FOUR_BYTES)) return NULL;
    const uint8_t *p = index + 4;
    take_pointer(&p, index[1]);
    size_t low = 0, high = take_pointer(&p, index[2]);
    const struct { int32_t function, entry; } *table = (const void *)p;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)index + table[middle].function <= address) low = middle + 1;
        else high = middle;
    }
    return low ? index + table[low - 1].entry : NULL;
}

// A program is the instructions that make the rules, with what they need to run.
struct program {
    const uint8_t *at, *end;
    uint64_t code_unit;
    int64_t data_unit;
    uint8_t encoding;
    bool has_extras;
    uintptr_t reached, target;
    struct rules initial, remembered[4];
    int remembered_count;
};

// take_length leaves the program behind the entry's length.
static bool take_length(struct program *p, const uint8_t *entry) {
    uint32_t length = take_fixed(&entry, 4, false);
    p->at = entry, p->end = entry + length;
    return length != 0 && length != UINT32_MAX;
}

// read_common reads the head of the entry that many functions share.
static bool read_common(struct program *p, const uint8_t *entry, struct rules *rules) {
    if (!take_length(p, entry)) return false;
    int version = p->at[4];
    const char *letters = (const char *)p->at + 5;
    p->at = (const uint8_t *)strchr(letters, 0) + 1;
    p->code_unit = take_unsigned(&p->at), p->data_unit = take_signed(&p->at);
    rules->return_address = version == 1 ? *p->at++ : take_unsigned(&p->at);
    p->encoding = 0, p->has_extras = *letters == 'z';
    if (rules->return_address < 0 || rules->return_address >= REGISTERS) return false;
    if (!p->has_extras) return !*letters;
    uint64_t length = take_unsigned(&p->at);
    for (const uint8_t *extra = p->at; *letters; letters++) {
        uint8_t encoding = strchr("LPR", *letters) ? *extra++ : 0;
        if (*letters == 'R') p->encoding = encoding;
        if (*letters == 'P') take_pointer(&extra, encoding);
        if (*letters == 'S') rules->is_signal = true;
    }
    p->at += length;
    return true;
}

static void set_rule(struct rules *rules, uint64_t number, int kind, int64_t operand) {
    if (number < REGISTERS) rules->of[number] = (struct rule){kind, operand};
}

static void restore_rule(struct program *p, struct rules *rules, uint64_t number) {
    if (number < REGISTERS) rules->of[number] = p->initial.of[number];
}

static const uint8_t *take_block(struct program *p) {
    const uint8_t *block = p->at;
    uint64_t length = take_unsigned(&p->at);
    p->at += length;
    return block;
}

// The instructions, as DWARF names them after DW_CFA_. The last three hold an operand in their low bits.
enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_ARGS_SIZE,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

// run_register_instruction runs one whose first operand is a register.
static bool run_register_instruction(struct program *p, struct rules *rules, int instruction) {
    uint64_t number = take_unsigned(&p->at);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED: set_rule(rules, number, AT_OFFSET, take_unsigned(&p->at) * p->data_unit); return true;
    case CFA_OFFSET_EXTENDED_SF: set_rule(rules, number, AT_OFFSET, take_signed(&p->at) * p->data_unit); return true;
    case CFA_RESTORE_EXTENDED: restore_rule(p, rules, number); return true;
    case CFA_UNDEFINED: set_rule(rules, number, UNDEFINED, 0); return true;
    case CFA_SAME_VALUE: set_rule(rules, number, UNCHANGED, 0); return true;
    case CFA_REGISTER: set_rule(rules, number, IN_REGISTER, take_unsigned(&p->at)); return true;
    case CFA_EXPRESSION: set_rule(rules, number, AT_EXPRESSION, (intptr_t)take_block(p)); return true;
    case CFA_DEF_CFA: rules->base = number, rules->offset = take_unsigned(&p->at), rules->expression = NULL; return true;
    case CFA_DEF_CFA_REGISTER: rules->base = number, rules->expression = NULL; return true;
    default: return false;
    }
}

static bool run_instruction(struct program *p, struct rules *rules) {
    const int most_remembered = sizeof p->remembered / sizeof *p->remembered;
    int byte = *p->at++, low = byte & 0x3f;
    switch (byte == low ? byte : byte - low) {
    case CFA_ADVANCE_LOC: p->reached += low * p->code_unit; return true;
    case CFA_ADVANCE_LOC1: p->reached += take_fixed(&p->at, 1, false) * p->code_unit; return true;
    case CFA_ADVANCE_LOC2: p->reached += take_fixed(&p->at, 2, false) * p->code_unit; return true;
    case CFA_ADVANCE_LOC4: p->reached += take_fixed(&p->at, 4, false) * p->code_unit; return true;
    case CFA_SET_LOC: p->reached = take_pointer(&p->at, p->encoding); return true;
    case CFA_OFFSET: set_rule(rules, low, AT_OFFSET, take_unsigned(&p->at) * p->data_unit); return true;
    case CFA_RESTORE: restore_rule(p, rules, low); return true;
    case CFA_DEF_CFA_OFFSET: rules->offset = take_unsigned(&p->at); return true;
    case CFA_DEF_CFA_EXPRESSION: rules->expression = take_block(p); return true;
    case CFA_ARGS_SIZE: take_unsigned(&p->at); return true;
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: return true;
    case CFA_REMEMBER_STATE:
        if (p->remembered_count == most_remembered) return false;
        p->remembered[p->remembered_count++] = *rules;
        return true;
    case CFA_RESTORE_STATE:
        if (p->remembered_count == 0) return false;
        *rules = p->remembered[--p->remembered_count];
        return true;
    default: return run_register_instruction(p, rules, byte);
    }
}

static bool run_program(struct program *p, struct rules *rules) {
    while (p->at < p->end && p->reached <= p->target)
        if (!run_instruction(p, rules)) return false;
    return true;
}

bool find_rules(uintptr_t address, struct rules *rules) {
    const struct module *m = module_of(address);
    const uint8_t *entry = m ? find_entry(m->frame_index, address) : NULL;
    if (!entry) return false;
    struct program p;
    p.reached = p.remembered_count = 0, p.target = address;
    p.initial = *rules = (struct rules){0};
    const uint8_t *link = entry + 4, *after_link = link;
    if (!read_common(&p, link - take_fixed(&after_link, 4, false), rules) || !run_program(&p, rules)) return false;
    p.initial = *rules;

    if (!take_length(&p, entry)) return false;
    p.at = after_link;
    p.reached = take_pointer(&p.at, p.encoding);
    if (address - p.reached >= take_pointer(&p.at, p.encoding & ~ORIGIN_BITS)) return false;
    if (p.has_extras) take_block(&p);
    return run_program(&p, rules);
}
