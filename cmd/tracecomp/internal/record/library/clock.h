// The clock. Reading the processor's counter takes half as long as asking the system, so
// the recorder asks only now and then, and works out the times in between from the counter.
#pragma once

#include "base.h"

enum { SECOND = 1000000000 };
extern int64_t clock_zero;

// An anchor is a reading of both clocks at one moment.
struct anchor {
    uint64_t ticks;
    int64_t time;
};

struct counter {
    bool in_use;
    struct anchor first, last;
    uint64_t rate;  // nanoseconds in 2^32 ticks
    uint64_t reach; // the ticks after last for which the rate is good
    int64_t latest;
};
extern struct counter counter;

SHARED int64_t read_clock(clockid_t clock);

// start_counter is for a rank that calls MPI from one thread. The counter is used only if the kernel trusts it too.
SHARED void start_counter(void);

SHARED int64_t now(void);
