// When preloaded, this makes the disk look like one without locks, as Lustre is without the option flock.
// With DISK_FULL_AT set, no file of a rank grows past that many bytes.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

int fcntl(int fd, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (command == F_SETLK || command == F_SETLKW) return errno = ENOSYS, -1;
    return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(fd, command, argument);
}

ssize_t pwrite(int fd, const void *bytes, size_t length, off_t at) {
    const char *limit = getenv("DISK_FULL_AT");
    if (limit && at + (off_t)length > atol(limit)) return errno = ENOSPC, -1;
    return ((ssize_t (*)(int, const void *, size_t, off_t))dlsym(RTLD_NEXT, "pwrite"))(fd, bytes, length, at);
}
