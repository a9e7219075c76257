// Modules: the program and its libraries. Each leaves a note that says where its file is, so that a reader can find its sites' lines.
#pragma once

#include "texts.h"

enum { LONGEST_MODULE_NAME = 168 };

// A module is never freed, and only is_loaded ever changes. So a signal handler may read it.
struct module {
    struct module *next;
    uintptr_t start, end, base;
    const uint8_t *frame_index; // its .eh_frame_hdr, or NULL
    atomic_bool is_loaded;
    bool is_plugin; // it was not loaded with the program, and so may leave
    bool is_libc, is_mpi;
    unsigned survey; // the last that saw it
    char name[LONGEST_MODULE_NAME + 1];
};

// unloads counts the calls of dlclose, after which an address may belong to another module.
extern atomic_uint unloads;

// survey_modules brings the list of modules up to date.
SHARED void survey_modules(void);

SHARED const struct module *newest_module(void);

// module_of returns NULL for an address in no module that the last survey saw. It is safe in a signal handler.
SHARED const struct module *module_of(uintptr_t address);

// make_plain replaces what CSV would need quoted, or a spreadsheet would run.
SHARED void make_plain(char *name);

// name_module gives a module the name of its file. A second file of that name gets "~2" after it.
SHARED const struct text *name_module(const struct module *m);
