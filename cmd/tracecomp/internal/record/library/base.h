// What every part of the recorder starts from.
#pragma once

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
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// SHARED marks a function that other parts call. recorder.c makes it static.
#ifndef SHARED
#define SHARED extern
#endif

// HOT marks the small functions on every call's path, which the compiler would not always inline in a unit of this size.
#define HOT __attribute__((always_inline)) inline
