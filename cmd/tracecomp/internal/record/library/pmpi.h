// The way to the program's MPI.
//
// The recorder links no MPI, because one that it brought along would take the calls of a
// program that loads another. It looks up each function and predefined handle at its first use.
#pragma once

#include "base.h"

extern const bool standard_abi; // whether the recorder is built for that; wrappers.c says

// A program may hold its own copy of a library's variable, which is then the one in use.
SHARED void *find_variable(const char *name);

SHARED void *find_function(const char *name);

#define FOUND_ONCE(find, name)                                              \
    ({                                                                      \
        static void *_Atomic found;                                         \
        void *address = atomic_load_explicit(&found, memory_order_relaxed); \
        address ? address : (found = find(name));                           \
    })

#define PMPI(stem) ((__typeof__(PMPI_##stem) *)FOUND_ONCE(find_function, "PMPI_" #stem))

// Open MPI's predefined handles are the addresses of its variables.
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)FOUND_ONCE(find_variable, #variable))
#endif

// module_at returns the loaded program or library that holds an address.
SHARED void *module_at(void *address);

// next_definition also looks among the caller's dependencies, which dlopen may have kept private.
SHARED void *next_definition(const char *name, void *caller);

// runs_own_mpi reports whether the program's MPI has the binary interface that the recorder was built for.
SHARED bool runs_own_mpi(void *caller);

// is_in_mpi reports whether an address lies in the MPI's library, or in one of its bindings.
SHARED bool is_in_mpi(const void *address);

SHARED bool is_in_recorder(const void *address);
