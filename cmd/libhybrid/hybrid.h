// What allreduce.c and main.go share.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { HYBRID_NONE, HYBRID_SUM, HYBRID_MIN, HYBRID_MAX };

struct settings {
    int64_t threshold;
    double bound; // 0 for the default
    bool quiet;
    char *complaint;
};

struct allreduce {
    void *data, *result;
    int count, ranks, reduction;
    double bound;
};

// A summary is of one rank's compressed block.
struct summary {
    int64_t bytes;
    double error, magnitude;
};
