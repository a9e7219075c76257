// Polls that achieve nothing. Until the thread does something else, each kind
// has one row, whose end and count are of fixed width and updated in place.
// All here needs the lock.
#pragma once

#include "call.h"

SHARED uint64_t hash_row(uint64_t hash, const struct row *r);
SHARED void count_poll(struct call *c, const struct row *r, enum ending ending);
