// A thread's stack, with a Python script's frames in the place of the interpreter's. All here is safe in a signal handler.
#pragma once

#include "python.h"
#include "unwinder.h"

enum { DEEPEST_STACK = 1024, SCRIPT_BYTES = 64 << 10 };

struct frame {
    uintptr_t address;  // within the call
    const char *script; // for a script's frame, as spell_script_frame wrote it; else NULL
};

struct stack {
    struct range range; // of the thread
    int depth;
    struct frame frames[DEEPEST_STACK]; // the innermost first
    bool is_whole;                      // the last frame is the thread's first
    bool has_script;                    // the frames depend on the interpreter's state

    int address_count;
    uintptr_t addresses[DEEPEST_STACK];
    struct reading readings[3 * DEEPEST_STACK];
    char scripts[SCRIPT_BYTES];
};

// walk_stack fills in the addresses.
SHARED void walk_stack(struct stack *s, struct cursor *c);

// choose_frames makes the frames from the addresses, from one of them on. That one stays as it is, unless a script's frames replace it.
// Of the others it leaves out those of the recorder, the MPI and the C library, which only start threads and pass calls on.
SHARED void choose_frames(struct stack *s, int first, bool is_interrupted);
