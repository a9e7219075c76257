// The binary log. docs/internals/log.md has its layout.
//
// It is valid after every single store. A zero byte follows the last record; a new record
// is built behind that byte, and comes to life when its first byte replaces it.
#pragma once

#include "call.h"
#include "output.h"
#include "texts.h"

extern int64_t last_start; // from which the next record's counts

SHARED void log_text(const struct text *t);

SHARED void log_row(struct call *c, const struct row *r, enum ending ending);

// log_request is log_row for a row with nothing but a request. Most rows of a wait are such.
SHARED void log_request(struct call *c, int request, enum ending ending);

SHARED char *log_tally(char *p, const struct call *c, uint64_t count);

// log_poll returns where the poll's tally is.
SHARED struct span log_poll(struct call *c, const struct row *r, enum ending ending);

// log_withdraw marks the rows of one call as taken back.
SHARED void log_withdraw(struct span s);

// log_correct_bytes lowers the bytes of a record that has some.
SHARED void log_correct_bytes(char *record, int64_t bytes);

// log_retract takes back the rows of one call. Their space is used again if nothing follows them.
SHARED void log_retract(struct span s, int64_t start_before);

// open_log writes the head as a sealed stretch, and in one step, with the zeros that mark
// a log as unfinished. So the file is either empty or valid.
SHARED bool open_log(void);
