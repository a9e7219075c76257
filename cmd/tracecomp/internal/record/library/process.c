// What all parts share: whether and how to record, the lock, and the way to give up.

static atomic_bool recording;
static const char *folder;
static int own_rank, world_size;

static bool has_threads; // several may call MPI

static struct { int binary, stack_depth; } settings;

// The lock guards the file and the tables. MPI is never called with it held.
// It is not needed until a second thread may call MPI.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool needs_lock;

static inline void take_lock(void) {
    if (needs_lock) pthread_mutex_lock(&lock);
}

static inline void drop_lock(void) {
    if (needs_lock) pthread_mutex_unlock(&lock);
}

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

// read_settings reads what tracecomp record left in the folder, which saves launchers from passing on more variables.
static void read_settings(void) {
    char text[64] = "";
    int fd = open_in_folder(".settings", O_RDONLY);
    if (fd < 0) return;
    if (read(fd, text, sizeof text - 1) > 0) sscanf(text, "binary=%d stack_depth=%d", &settings.binary, &settings.stack_depth);
    close(fd);
}
