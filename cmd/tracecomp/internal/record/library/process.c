#include "process.h"

#include "meta.h"

atomic_bool recording;
char folder[PATH_MAX + 32];
int own_rank, world_size;

bool has_threads;

struct settings settings;

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
bool needs_lock;

inline void take_lock(void) {
    if (needs_lock) pthread_mutex_lock(&lock);
}

inline void drop_lock(void) {
    if (needs_lock) pthread_mutex_unlock(&lock);
}

void give_up(int error) {
    if (!atomic_exchange(&recording, false)) return;
    const char *cause = strerror_l(error, newlocale(LC_ALL_MASK, "C", NULL));
    const char *advice = "name another folder with -o";
    if (error == ENOSPC || error == EDQUOT) advice = "free some space, or name a folder on another disk with -o";
    if (error == EFBIG) advice = "raise ulimit -f";
    if (error == ENOTDIR) advice = "finish the trace only after the last job";
    if (error == ENOENT) advice = "name a folder that every node can write to";
    if (error == ENOMEM) advice = "raise the memory limit";
    state_stop(cause);
    dprintf(STDERR_FILENO, "tracecomp: rank %d goes on unrecorded: %s: %s; %s\n", own_rank, folder, cause, advice);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) give_up(ENOMEM);
    return memory;
}

bool peek(void *to, uintptr_t from, size_t size) {
    return process_vm_readv(getpid(), &(struct iovec){to, size}, 1, &(struct iovec){(void *)from, size}, 1, 0) == (ssize_t)size;
}

// may_grow_to keeps the file size limit from killing the program with SIGXFSZ.
static bool may_grow_to(off_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)size <= limit.rlim_cur;
}

int write_at(int fd, const char *bytes, size_t length, off_t at) {
    if (!may_grow_to(at + length)) return EFBIG;
    while (length > 0) {
        ssize_t written = pwrite(fd, bytes, length, at);
        if (written > 0) bytes += written, length -= written, at += written;
        else if (written == 0 || errno != EINTR) return written ? errno : ENOSPC;
    }
    return 0;
}

struct path in_folder(const char *name) {
    struct path p;
    snprintf(p.chars, sizeof p.chars, "%s/%s", folder, name);
    return p;
}

int open_in_folder(const char *name, int flags) { return open(in_folder(name).chars, flags | O_CLOEXEC, 0666); }

int create_in_folder(const char *name, const char *text) {
    int fd = open_in_folder(name, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0) return errno;
    int error = write_at(fd, text, strlen(text), 0);
    if (close(fd) != 0 && !error) error = errno;
    if (error) unlink(in_folder(name).chars);
    return error;
}

ssize_t read_small_file(const char *path, char *text, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0) close(fd);
    text[length > 0 ? length : 0] = 0;
    return length;
}

void read_settings(void) {
    char text[PATH_MAX + 64];
    read_small_file(in_folder(".settings").chars, text, sizeof text);
    sscanf(text, "binary=%d stack_depth=%d sample_rate=%d", &settings.binary, &settings.stack_depth, &settings.sample_rate);
    const char *newline = strchr(text, '\n');
    if (newline && newline[1]) snprintf(settings.work_folder, PATH_MAX, "%.*s", PATH_MAX - 1, newline + 1);
    else if (!getcwd(settings.work_folder, PATH_MAX)) settings.work_folder[0] = 0;
}
