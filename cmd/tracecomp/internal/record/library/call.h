// A call in progress, and what the generated table says about its function.
//
// Every argument of the wrapped functions is an integer, a handle or a pointer,
// and so takes one word of a 64-bit calling convention, in which the caller
// clears the stack. One wrapper can therefore pass on any of them unchanged,
// from C or Fortran, even for an MPI that it was not built for.
#pragma once

#include "comms.h"
#include "texts.h"
#include "threads.h"

typedef uintptr_t word;
_Static_assert(sizeof(word) == 8, "the recorder needs a 64-bit machine");

enum { WORDS = 14 };
#define EACH_WORD(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13)
#define PARAMETER(i) word word##i
#define ARGUMENT(i) word##i
typedef word routine(EACH_WORD(PARAMETER));

// Where a function has an argument: its place from 1, or else 0. signatures.go explains the names.
struct extent {
    uint8_t count, counts, type, types;
};

struct places {
    struct extent data, other;
    uint8_t buffer, partitions, to, tag, from, from_tag, root, op;
    uint8_t comm, old_comm, child, group_comm, label, group, colour;
    uint8_t window, old_window, new_window, target, lock_type, assertion;
    uint8_t file, old_file, new_file, path, offset;
    uint8_t request, requests, handle, length, index, done, indices, flag, status, message;
    uint8_t group_handle, datatype_handle, op_handle;
};

struct call;

struct function {
    const char *name;
    const char *persistent; // the word that names what its request starts, where a reader needs that
    int (*record)(struct call *);
    enum { NOT_COLLECTIVE, ONE_BLOCK, BLOCK_A_MEMBER, BLOCK_A_PEER, BLOCK_A_NEIGHBOUR } share;
    bool waits;      // for other ranks, perhaps
    bool large;      // its counts are MPI_Count
    bool peeks;      // it tests requests, and leaves them alive
    bool neighbours; // it is a neighbourhood collective
    bool scatters;   // its root sends
    bool reads_file;
    bool own_pointer; // it accesses a file at the rank's own file pointer
    bool is_passive;  // it only passes through the recorder, whoever calls it by whichever name
    int callbacks;    // how many of its first arguments are callbacks
    struct places at;
};

struct call {
    const struct function *function;
    routine *real;
    word *words;
    struct thread *thread;
    const struct text *name, *site;
    struct comm *comm; // or window, or file
    int64_t start, end;
    uint64_t number; // shared by its rows, if it has several
    bool continues;  // a row was written that the next can build on
    bool refused;    // the row with its error is written
    // What it was announced with, if anything: some rows, or so many of the thread's claimed operations.
    const struct row *rows;
    int row_count, claims;
    struct spelled_time {
        char text[32];
        size_t length;
    } spelled_start, spelled_end;
};

enum kind { LOCAL, SEND, RECV, POST, COLLECTIVE, UNSTATED };
enum ending { RETURNED, BLOCKED, CANCELLED, FAILED };

// A row is one event of a call.
struct row {
    enum kind kind;
    enum ending ending;
    int peer, tag;
    int wildcard; // 1 for the source, 2 for the tag
    int request;  // from 1
    int64_t bytes, capacity, offset;
    struct comm *comm;
    const struct text *arguments;
};

static const struct row bare_row = {.peer = ABSENT, .tag = ABSENT, .bytes = ABSENT};

#define HAS(c, role) ((c)->function->at.role != 0)
#define WORD(c, role) ((c)->words[(c)->function->at.role - 1])
#define GET(c, type, role) ((type)WORD(c, role))

SHARED word forward(struct call *c);
SHARED int class_of(int error);

// took_effect holds for a call that did its work, as a truncated receive does.
SHARED bool took_effect(int result);

// perform makes the real call, and reports whether it took effect.
SHARED bool perform(struct call *c, int *result);

// want_status gives the call a status to fill where the program ignores it.
SHARED MPI_Status *want_status(struct call *c, MPI_Status *own);
