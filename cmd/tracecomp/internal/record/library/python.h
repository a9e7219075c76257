// The frames of a Python script, read from CPython's memory.
//
// Nothing here takes the interpreter's lock, which mpi4py and other extensions release around MPI.
// None is needed, since a thread's frames stand still while it is in a call.
#pragma once

#include "base.h"

// find_python looks for an interpreter in the process, until it has found one. All else here is safe in a signal handler.
SHARED void find_python(void);

SHARED bool is_in_python(uintptr_t address);

// is_in_evaluator holds for the interpreter's function that runs scripts. Each call of it runs one or more frames.
SHARED bool is_in_evaluator(uintptr_t address);

// A script cursor walks the calling thread's frames, from the innermost.
struct script_cursor {
    uintptr_t next;
    bool is_careful; // it reads as if any pointer could be stale
    int steps;
    // These describe the frame that it is at.
    uintptr_t code; // 0 for a frame that the interpreter has added itself
    uintptr_t name, file;
    int offset;
    bool is_entry; // it is the outermost of a call of the evaluator
};

// start_script returns false if the frames of this interpreter cannot be read.
SHARED bool start_script(struct script_cursor *c, bool is_interrupted);

SHARED bool next_script_frame(struct script_cursor *c);

// hash_script returns a number that tells the calling thread's frames from any others.
SHARED uint64_t hash_script(void);

enum { LONGEST_SCRIPT_FRAME = 4096 };

// spell_script_frame writes the frame as the members of a JSON object, and returns their end. A frame of no interest stays empty.
SHARED char *spell_script_frame(const struct script_cursor *c, char *text);
