// The PMPI recorder. It is one translation unit, so that its parts inline into each other.
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <locale.h>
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
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include "target.h" // generated: what kind of MPI this is for

// Each part uses only those above it.
#include "process.c"
#include "clock.c"
#include "mpi.c"
#include "table.c"
#include "output.c"
#include "texts.c"
#include "meta.c"
#include "job.c"
#include "paths.c"
#include "comms.c"
#include "objects.c"
#include "threads.c"
#include "modules.c"
#include "sites.c"
#include "types.c"
#include "call.c"
#include "words.c"
#include "digits.c"
#include "csv.c"
#include "stretches.c"
#include "log.c"
#include "rows.c"
#include "polls.c"
#include "neighbours.c"
#include "arguments.c"
#include "faults.c"
#include "requests.c"
#include "transfers.c"
#include "completions.c"
#include "probes.c"
#include "lifetime.c"
#include "entry.c"
#include "wrappers.c" // generated from the function table
