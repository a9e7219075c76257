// What all parts share: whether and how to record, the lock, and the way to give up.

static atomic_bool recording;
static char folder[PATH_MAX + 32]; // the output, and once the rank has joined its job, that job's folder
static int own_rank, world_size;

static bool has_threads; // several may call MPI

static struct {
    int binary, stack_depth;
    char work_folder[PATH_MAX]; // from which the paths of the program's files count
} settings;

// The lock guards the files and the tables. MPI is never called with it held.
// It is not needed until a second thread may call MPI.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool needs_lock;

static inline void take_lock(void) {
    if (needs_lock) pthread_mutex_lock(&lock);
}

static inline void drop_lock(void) {
    if (needs_lock) pthread_mutex_unlock(&lock);
}

static void state_stop(const char *cause);

// give_up ends the recording and lets the program go on.
static void give_up(int error) {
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

// write_at returns 0, or the error that kept it from writing all.
static int write_at(int fd, const char *bytes, size_t length, off_t at) {
    if (!may_grow_to(at + length)) return EFBIG;
    while (length > 0) {
        ssize_t written = pwrite(fd, bytes, length, at);
        if (written > 0) bytes += written, length -= written, at += written;
        else if (written == 0 || errno != EINTR) return written ? errno : ENOSPC;
    }
    return 0;
}

struct path {
    char chars[sizeof folder + 32];
};

static struct path in_folder(const char *name) {
    struct path p;
    snprintf(p.chars, sizeof p.chars, "%s/%s", folder, name);
    return p;
}

static int open_in_folder(const char *name, int flags) { return open(in_folder(name).chars, flags | O_CLOEXEC, 0666); }

// create_in_folder makes a file that must be new. It returns 0, or the error that leaves no file.
static int create_in_folder(const char *name, const char *text) {
    int fd = open_in_folder(name, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0) return errno;
    int error = write_at(fd, text, strlen(text), 0);
    if (close(fd) != 0 && !error) error = errno;
    if (error) unlink(in_folder(name).chars);
    return error;
}

// read_small_file gives the start of a file as a string, and returns its length, or -1 if it cannot be read.
static ssize_t read_small_file(const char *path, char *text, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0) close(fd);
    text[length > 0 ? length : 0] = 0;
    return length;
}

// read_settings reads what tracecomp record left in the output, which saves launchers from passing on more variables.
static void read_settings(void) {
    char text[PATH_MAX + 64];
    read_small_file(in_folder(".settings").chars, text, sizeof text);
    sscanf(text, "binary=%d stack_depth=%d", &settings.binary, &settings.stack_depth);
    const char *newline = strchr(text, '\n');
    if (newline && newline[1]) snprintf(settings.work_folder, PATH_MAX, "%.*s", PATH_MAX - 1, newline + 1);
    else if (!getcwd(settings.work_folder, PATH_MAX)) settings.work_folder[0] = 0;
}
