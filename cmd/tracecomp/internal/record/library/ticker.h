// A ticker is a thread of the recorder's own that does something again and again. It leaves all signals to the program's threads.
#pragma once

#include "base.h"

struct ticker {
    void (*tick)(void);
    int64_t interval; // in nanoseconds
    bool runs;
    pthread_t thread;
    sem_t ends;
};

SHARED void start_ticker(struct ticker *t, void (*tick)(void), int64_t interval);
SHARED void stop_ticker(struct ticker *t);
