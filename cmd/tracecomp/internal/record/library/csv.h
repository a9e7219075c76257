// The CSV format.
//
// The file is valid CSV after every single store. What follows the last row is one
// unfinished comment line; a new row is built inside that comment, and comes
// to life when its first byte replaces the '#'. Taking a row back is the reverse.
#pragma once

#include "call.h"
#include "output.h"

extern bool has_comments;

SHARED void csv_row(struct call *c, const struct row *r, enum ending ending);

SHARED void csv_request(struct call *c, int request, enum ending ending);

// csv_tally writes a poll's end, status and count, at a fixed width.
SHARED char *csv_tally(char *p, const struct call *c, enum ending ending, uint64_t count);

// csv_poll returns where the poll's tally is.
SHARED struct span csv_poll(struct call *c, const struct row *r, enum ending ending);

// csv_retract turns rows into one comment, whose space is used again if nothing follows it.
SHARED void csv_retract(struct span s);

// csv_correct_bytes lowers the bytes of a row that has some.
SHARED void csv_correct_bytes(char *line, int64_t bytes);

SHARED bool open_csv(void);
