// The exported symbols.
//
// A Fortran binding may call the C function by its MPI_ or its PMPI_ name. So
// a Fortran symbol only notes its caller and goes on to the MPI's own, and the
// C function that this reaches is recorded under either name. A program's own
// PMPI_ calls are not.
#pragma once

#include "call.h"
#include "texts.h"

struct symbol {
    const char *name;
    const struct function *function; // or NULL for Fortran
    routine *_Atomic next;
    const struct text *_Atomic text; // of the function's name
};

SHARED word enter(struct symbol *s, word *words, void *caller);

// A symbol has another name in C, where mpi.h has declared it with its true
// parameters. Optimising the thousand of them would take seconds and save nothing.
#define EXPORT(name, function)                                                                   \
    __attribute__((visibility("default"), optimize("O0"))) routine export_##name __asm__(#name); \
    word export_##name(EACH_WORD(PARAMETER)) {                                                   \
        static struct symbol s = {#name, function, NULL, NULL};                                  \
        return enter(&s, (word[]){EACH_WORD(ARGUMENT)}, __builtin_return_address(0));            \
    }

#define C_FUNCTION(stem, ...)                                  \
    static const struct function about_##stem = {__VA_ARGS__}; \
    EXPORT(MPI_##stem, &about_##stem)                          \
    EXPORT(PMPI_##stem, &about_##stem)

#define FORTRAN_SYMBOL(name) EXPORT(name, NULL)
