// What all parts share: whether and how to record, the lock, and the way to give up.
#pragma once

#include "base.h"

extern atomic_bool recording;
extern char folder[PATH_MAX + 32]; // the output, and once the rank has joined its job, that job's folder
extern int own_rank, world_size;

extern bool has_threads; // several may call MPI

struct settings {
    int binary;
    int stack_depth;            // 0 for whole stacks
    int sample_rate;            // a second, or 0
    char work_folder[PATH_MAX]; // from which the paths of the program's files count
};
extern struct settings settings;

// The lock guards the files and the tables. MPI is never called with it held.
// It is not needed until a second thread may call MPI.
extern pthread_mutex_t lock;
extern bool needs_lock;

SHARED void take_lock(void);
SHARED void drop_lock(void);

// give_up ends the recording and lets the program go on.
SHARED void give_up(int error);

SHARED void *allocate(size_t count, size_t size);

// peek copies memory that may not be mapped, by a system call. It is safe in a signal handler.
SHARED bool peek(void *to, uintptr_t from, size_t size);

// write_at returns 0, or the error that kept it from writing all.
SHARED int write_at(int fd, const char *bytes, size_t length, off_t at);

struct path {
    char chars[sizeof folder + 32];
};

SHARED struct path in_folder(const char *name);

SHARED int open_in_folder(const char *name, int flags);

// create_in_folder makes a file that must be new. It returns 0, or the error that leaves no file.
SHARED int create_in_folder(const char *name, const char *text);

// read_small_file gives the start of a file as a string, and returns its length, or -1 if it cannot be read.
SHARED ssize_t read_small_file(const char *path, char *text, size_t size);

// read_settings reads what tracecomp record left in the output, which saves launchers from passing on more variables.
SHARED void read_settings(void);
