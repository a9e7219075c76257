// Modules: the program and its libraries. Each leaves a note that says where its file is, so that a reader can find its sites' lines.
#pragma once

#include "texts.h"

// unloads counts the calls of dlclose, after which an address may belong to another module.
extern atomic_uint unloads;

SHARED bool is_plugin(const struct link_map *module);

// make_plain replaces what CSV would need quoted, or a spreadsheet would run.
SHARED void make_plain(char *name);

// name_module gives a module the name of its file. A second file of that name gets "~2" after it.
SHARED const struct text *name_module(const struct link_map *module, const Dl_info *info, const void *address);
