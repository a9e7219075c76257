// The PMPI recorder. It is one translation unit, so that its parts inline into each other.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// Each part uses only those above it.
#include "process.c"
#include "table.c"
#include "output.c"
#include "manifest.c"
#include "comms.c"
#include "threads.c"
#include "call.c"
#include "rows.c"
#include "polls.c"
#include "arguments.c"
#include "requests.c"
#include "transfers.c"
#include "completions.c"
#include "probes.c"
#include "lifetime.c"
#include "entry.c"
#include "wrappers.c" // generated from the function table
