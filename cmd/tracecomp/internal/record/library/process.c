// What all parts share: whether to record, the lock, the clock, and the way to give up.

static atomic_bool recording;
static const char *folder;
static int own_rank, world_size;

// The lock guards the file and the tables. MPI is never called with it held.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

enum { SECOND = 1000000000 };
static int64_t clock_zero;

static int64_t read_clock(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (int64_t)t.tv_sec * SECOND + t.tv_nsec;
}

static int64_t now(void) { return read_clock(CLOCK_MONOTONIC) - clock_zero; }

// give_up ends the recording and lets the program go on.
static void give_up(int error) {
    if (!atomic_exchange(&recording, false)) return;
    const char *advice = "name another folder with -o";
    if (error == ENOSPC || error == EDQUOT) advice = "free some space, or name a folder on another disk with -o";
    if (error == EFBIG) advice = "raise ulimit -f";
    if (error == EEXIST) advice = "record each job into an empty folder of its own";
    if (error == ENOENT) advice = "name a folder that every node can write to";
    if (error == ENOMEM) advice = "raise the memory limit";
    dprintf(STDERR_FILENO, "tracecomp: rank %d goes on unrecorded: %s: %s; %s\n", own_rank, folder, strerror(error), advice);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) give_up(ENOMEM);
    return memory;
}

// may_grow_to keeps the file size limit from killing the program with SIGXFSZ.
static bool may_grow_to(off_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)size <= limit.rlim_cur;
}

static int open_in_folder(const char *name, int flags) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, flags | O_CLOEXEC, 0666);
}
