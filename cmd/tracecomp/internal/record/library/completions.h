// The wait and test families.
#pragma once

#include "call.h"

SHARED int record_completion(struct call *c);

// announce_again puts back the announcement of a call that was interrupted, with an error if that is not NULL.
SHARED void announce_again(struct call *c, const struct text *error);
