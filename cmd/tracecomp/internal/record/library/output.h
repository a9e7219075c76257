// The rank's file, written through a sliding map so that it outlives kill -9.
#pragma once

#include "base.h"

struct output {
    int fd;
    char *window;
    off_t start, end; // of the window
    off_t tail;       // where the next row goes
    off_t size;
};
extern struct output out;

// store keeps the compiler from moving other stores across this one.
SHARED void store(char *at, char byte);

// room returns the tail with space for some bytes, or NULL once recording has ended.
SHARED char *room(size_t bytes);

// A span is rows that were written earlier. Other threads may since have moved the window past them.
struct span {
    off_t start, end;
};

// A read mark says where the row of a file read is, and the bytes that it asked for.
struct read_mark {
    struct span row;
    off_t stretch;
    int64_t bytes;
};

SHARED char *borrow(struct span s);

SHARED void give_back(struct span s, char *text);

// open_output locks the file, which tells tracecomp record on another node that the rank is still alive. The lock may fail.
SHARED bool open_output(const char *extension);

// close_output cuts the file off some bytes past its tail.
SHARED void close_output(int kept);
