// Call frame information: the tables in .eh_frame that say, for each address, where its caller's registers are.
// Compilers write them by default, and strip leaves them. DWARF 5 defines them in section 6.4. All here is safe in a signal handler.
#pragma once

#include "base.h"

// The registers, by DWARF's numbers.
#ifdef __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, REGISTERS = 17 };
#else
enum { FRAME_POINTER = 29, STACK_POINTER = 31, REGISTERS = 32 };
#endif

// A rule says how to find a value of the caller. A frame's address is the caller's stack pointer.
struct rule {
    enum { UNCHANGED, UNDEFINED, AT_OFFSET, IN_REGISTER, AT_EXPRESSION } kind;
    int64_t operand; // an offset from the frame's address, a register, or where the expression is
};

struct rules {
    int base; // the frame's address is this register plus the offset, unless there is an expression for it
    int64_t offset;
    const uint8_t *expression;
    struct rule of[REGISTERS];
    int return_address; // the register that stands for it
    bool is_signal;     // the caller was interrupted, and made no call
};

SHARED bool find_rules(uintptr_t address, struct rules *rules);

SHARED uint64_t take_unsigned(const uint8_t **p);
SHARED int64_t take_signed(const uint8_t **p);

// take_fixed reads an integer of 1, 2, 4 or 8 bytes.
SHARED int64_t take_fixed(const uint8_t **p, int size, bool is_signed);
