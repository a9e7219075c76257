// Operators, errors and groups, as the words of a row's arguments.
#pragma once

#include "texts.h"

SHARED const struct text *op_text(MPI_Op op);
SHARED const struct text *error_text(int result);

// group_text lists a group's world ranks as ranges, such as "group=0-3/8".
SHARED const struct text *group_text(MPI_Group group);
