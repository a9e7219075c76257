// Groups, datatypes and operators. Making and freeing them leaves no event, since some programs do so in every step.
// Those that are left after MPI_Finalize are counted in the meta file, by the call that made them.
#pragma once

#include "call.h"

SHARED int follow_handle(struct call *c);
SHARED int forget_handle(struct call *c);

SHARED void declare_leaks(void);
