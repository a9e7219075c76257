// The unwinder steps from a frame to its caller's. It needs neither frame pointers nor symbols.
//
// Unlike the compiler's own, it takes no lock, cannot fault on a broken stack, and tells which words it has read.
// So it is safe in a signal handler, and a stack that it has walked can be recognised at the cost of one comparison a frame.
#pragma once

#include "cfi.h"

// A reading is a word of the stack on which the walk depended.
struct reading {
    const uintptr_t *slot;
    uintptr_t value;
};

// A range is the part of memory that is a thread's stack.
struct range {
    uintptr_t low, high;
};

struct cursor {
    uintptr_t address; // within the frame's call, or where it was interrupted
    // A register is read from its slot only once a rule needs it, since most hold the program's data.
    struct {
        enum { LOST, KNOWN, IN_SLOT } state;
        uintptr_t word;
    } registers[REGISTERS];
    struct range readable;
    struct reading *readings; // or NULL
    int reading_count, most_readings;
};

// stack_range is not safe in a signal handler.
SHARED struct range stack_range(pthread_t thread);

// The start functions take the thread's stack. start_at_caller starts in the function that calls the one in which it stands.
#define start_at_caller(cursor, stack) \
    start_at(cursor, stack, __builtin_return_address(0), __builtin_dwarf_cfa(), *(void **)__builtin_frame_address(0))
SHARED void start_at(struct cursor *c, struct range stack, void *return_address, void *stack_pointer, void *frame_pointer);
SHARED void start_in_signal(struct cursor *c, struct range stack, const ucontext_t *interrupted);

enum step { STEPPED, AT_ROOT, STUCK };
SHARED enum step step_out(struct cursor *c);
