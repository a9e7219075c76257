// The paths of the files that the program opens with MPI.
#pragma once

#include "base.h"

// print_path gives a path from the work folder, or else from the root. A reader takes the user's folders off the latter.
SHARED void print_path(FILE *f, const char *given);
