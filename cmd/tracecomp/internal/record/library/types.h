// Datatypes: their sizes and signatures.
#pragma once

#include "threads.h"

// type_of is valid until the thread's next call of it. A bad type has size 0.
SHARED const struct type *type_of(struct thread *thread, MPI_Datatype handle);

SHARED void start_types(void);
