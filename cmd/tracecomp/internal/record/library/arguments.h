// What a call's arguments say: peers in world ranks, tags, bytes and the rest.
#pragma once

#include "call.h"

SHARED int64_t count_at(const struct call *c, struct extent e, int block);

// describe_data gives a row its size and type signature. MPI may ignore the type of no data.
SHARED void describe_data(const struct call *c, struct row *r, struct extent e, int first, int blocks);

SHARED bool is_in_place(const struct call *c);

// own_extent returns the arguments that describe the rank's own data.
SHARED struct extent own_extent(const struct call *c);

SHARED struct extent received_extent(const struct call *c);

// describe gives a row for each thing that a call is to do, and returns how many: one or two.
SHARED int describe(const struct call *c, struct row *rows);

SHARED int64_t bytes_in_status(const MPI_Status *status);

// read_status puts into a receive's row what really arrived. Until then its bytes are the room that it has.
SHARED void read_status(struct row *r, const MPI_Status *status);
