// What each thread keeps.
#pragma once

#include "output.h"
#include "table.h"
#include "texts.h"

enum { MOST_POLLS = 32, POLLING_FUNCTIONS = 24, CACHED_TYPES = 64 };

struct type {
    MPI_Datatype handle;
    bool known, basic;
    unsigned generation; // how many derived types had been freed when this was looked up
    int64_t size;
    const struct text *signature;
};

// A poll is a row that further calls are counted in.
struct poll {
    uint64_t key, count;
    struct span tally; // its end time and count
};

// A spin is the time for which a thread has only polled in vain.
struct spin {
    bool has_begun, is_announced;
    int64_t since, watched_since, next_review;
    int64_t count, inside; // the polls since it is watched, and the time in them
    struct usage {
        int64_t cpu_time, naps;
    } usage; // when the watch began
    struct table polls;
    struct kept_poll *first, *last;
};

// The arrays serve one call at a time.
struct arrays {
    size_t room;
    struct operation **claimed;
    MPI_Status *statuses;
    MPI_Request *handles;
};

struct thread {
    struct thread *next;
    int number;         // from 1
    struct table sites; // by what the stack holds
    size_t site_bytes;
    unsigned unloads; // how many there had been when that table was last emptied
    struct stack *stack;
    struct type types[CACHED_TYPES];

    struct span announced; // the rows that say that it is blocked
    int64_t start_before;  // the log's last start time before them

    int open_polls;
    struct poll polls[MOST_POLLS + POLLING_FUNCTIONS];
    struct spin spin;

    struct arrays arrays;
    struct failure *failure; // while an error handler runs
};

struct current {
    struct thread *thread;
    void *fortran_caller;
    struct call *call; // that the thread is in. The MPI calls within it are not the program's
    char *callback;    // that MPI is running
    bool callback_made_calls;
};
extern __thread __attribute__((tls_model("initial-exec"))) struct current current;

extern struct thread *threads;
extern pthread_key_t thread_key;

SHARED void free_entries(struct table *t);
SHARED void free_arrays(struct arrays *a);
SHARED void end_thread(void *state);
SHARED struct thread *this_thread(void);
SHARED bool make_room(struct arrays *a, size_t requests);
