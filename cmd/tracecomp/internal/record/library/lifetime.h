// The start and end of a recording.
#pragma once

#include "call.h"

SHARED int record_init(struct call *c, void *caller);
SHARED int record_finalize(struct call *c);
SHARED int record_abort(struct call *c);
