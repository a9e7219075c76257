// The log's checksums. A log is a row of stretches, each of which starts with a header.
// A stretch is sealed, by filling in its header, once it is over and no thread may change a record in it.
// All here needs the lock.
#pragma once

#include "output.h"

enum { STRETCH_SIZE = 4096 }; // after which the next call's result starts a new one
enum { OPEN_HEADER = 0x08, SEALED_HEADER = 0xf0, HEADER_SIZE = 1 + 4 + 8 };

extern off_t stretch_start; // of the one that is being written

SHARED void fill_header(char *header, struct span s);

SHARED void seal(struct span s);

// unseal opens the stretch that starts at some place, and returns it. The result is empty if the stretch was open.
SHARED struct span unseal(off_t start);

SHARED void begin_stretch(char *header);

SHARED void next_stretch(void);

// seal_all ends the log. The last stretch includes the zero byte.
SHARED void seal_all(void);
