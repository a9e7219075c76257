// File reads that end after their call has returned. One that meets the end of its file gets less than its row
// says, so the row's size is then overwritten. The smaller number is padded to the same width. All here needs the lock.
#pragma once

#include "output.h"

// mark_read is called after the read's row is written, which begins at some place.
SHARED struct read_mark mark_read(off_t row, int64_t bytes);

SHARED void correct_read(struct read_mark mark, int64_t bytes);
