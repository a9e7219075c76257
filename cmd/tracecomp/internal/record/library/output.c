#include "output.h"

#include "process.h"

enum { SMALLEST_WINDOW = 32 << 10, LARGEST_WINDOW = 512 << 10 };

struct output out = {.fd = -1};

void store(char *at, char byte) {
    atomic_signal_fence(memory_order_seq_cst);
    *(volatile char *)at = byte;
    atomic_signal_fence(memory_order_seq_cst);
}

static off_t page_start(off_t at) { return at - at % sysconf(_SC_PAGESIZE); }

static char *map_file(off_t start, off_t end) {
    char *map = mmap(NULL, end - start, PROT_READ | PROT_WRITE, MAP_SHARED, out.fd, start);
    if (map != MAP_FAILED) return map;
    give_up(errno);
    return NULL;
}

// extend_file claims the disk space first, since a store to a page that has none is a SIGBUS.
// Zeros that are written map three times as fast as those of fallocate.
static int extend_file(off_t size) {
    static char zeros[LARGEST_WINDOW];
    while (out.size < size) {
        size_t length = size - out.size < LARGEST_WINDOW ? size - out.size : LARGEST_WINDOW;
        int error = write_at(out.fd, zeros, length, out.size);
        if (error) return error;
        out.size += length;
    }
    return 0;
}

static bool slide_window(size_t bytes) {
    off_t step = out.tail < LARGEST_WINDOW ? SMALLEST_WINDOW : LARGEST_WINDOW;
    off_t start = page_start(out.tail), end = (out.tail + bytes + step) / step * step;
    int error = extend_file(end);
    if (error) give_up(error);
    char *window = error ? NULL : map_file(start, end);
    if (!window) return false;
#ifdef MADV_POPULATE_WRITE
    if (madvise(window, end - start, MADV_POPULATE_WRITE) != 0 && errno == EFAULT) give_up(ENOSPC);
#endif
    if (out.window) munmap(out.window, out.end - out.start);
    out.window = window, out.start = start, out.end = end;
    return recording;
}

inline char *room(size_t bytes) {
    if (!atomic_load_explicit(&recording, memory_order_relaxed)) return NULL;
    if ((out.tail < out.start || out.tail + (off_t)bytes > out.end) && !slide_window(bytes)) return NULL;
    return out.window + (out.tail - out.start);
}

static bool in_window(struct span s) { return s.start >= out.start && s.end <= out.end; }

inline char *borrow(struct span s) {
    if (out.fd < 0) return NULL;
    if (in_window(s)) return out.window + (s.start - out.start);
    char *map = map_file(page_start(s.start), s.end);
    return map ? map + (s.start - page_start(s.start)) : NULL;
}

inline void give_back(struct span s, char *text) {
    if (!in_window(s)) munmap(text - (s.start - page_start(s.start)), s.end - page_start(s.start));
}

bool open_output(const char *extension) {
    char name[32];
    snprintf(name, sizeof name, "rank-%d.%s", own_rank, extension);
    if ((out.fd = open_in_folder(name, O_RDWR | O_CREAT | O_EXCL)) < 0) give_up(errno);
    else fcntl(out.fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    return out.fd >= 0;
}

void close_output(int kept) {
    if (out.fd < 0) return;
    if (out.window) munmap(out.window, out.end - out.start);
    if (ftruncate(out.fd, out.tail + kept) != 0) give_up(errno);
    if (close(out.fd) != 0) give_up(errno);
    out.fd = -1;
}
