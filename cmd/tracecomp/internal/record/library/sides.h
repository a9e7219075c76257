// The other side of a collective or a one-sided call, and the block for each partner.
#pragma once

#include "call.h"

// with_sides adds them to the arguments of a collective. It must be at its root to have another side, if it has a root.
SHARED const struct text *with_sides(const struct call *c, const struct text *arguments);

// origin_text describes the origin's buffer of a one-sided call, unless that is like the target's in the row.
SHARED const struct text *origin_text(const struct call *c, const struct row *r);
