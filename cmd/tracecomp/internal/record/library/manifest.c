// trace.json, which the ranks write themselves so that it is there however the job ends.

#define MANIFEST "trace.json"
#define MANIFEST_HEAD "{\"version\":2,\"world_size\":%d,\"began_unix_ns\":%" SCNd64
#define MANIFEST_END "\n}}\n"

// join_manifest returns when the run began, as stated by the first rank to get here.
static int64_t join_manifest(int64_t began) {
    char text[128];
    int fd = open_in_folder(MANIFEST ".new", O_WRONLY | O_CREAT | O_EXCL), size;
    if (fd >= 0) {
        char draft[PATH_MAX + 32], path[PATH_MAX + 32];
        snprintf(draft, sizeof draft, "%s/" MANIFEST ".new", folder);
        snprintf(path, sizeof path, "%s/" MANIFEST, folder);
        int length = snprintf(text, sizeof text, MANIFEST_HEAD ",\"communicators\":{" MANIFEST_END, world_size, began);
        bool whole = access(path, F_OK) != 0 && write(fd, text, length) == length;
        if (close(fd) != 0 || !whole || rename(draft, path) != 0) unlink(draft);
    }
    const int tries = 200, nap_microseconds = 5000;
    for (int try = 0; try < tries && (fd = open_in_folder(MANIFEST, O_RDONLY)) < 0; try++) usleep(nap_microseconds);
    if (fd < 0) return began;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = 0;
    sscanf(text, MANIFEST_HEAD, &size, &began);
    return began;
}

static void append_to_manifest(int fd, const char *text, ssize_t length) {
    const off_t closing = sizeof MANIFEST_END - 1;
    struct flock whole_file = {.l_type = F_WRLCK};
    char before;
    if (fcntl(fd, F_SETLKW, &whole_file) != 0) return;
    off_t at = lseek(fd, -closing, SEEK_END);
    if (at < 1 || pread(fd, &before, 1, at - 1) != 1 || !may_grow_to(at + length)) return;
    if (before == '{') text++, length--; // the first entry needs no comma
    if (pwrite(fd, text, length, at) == length) return;
    if (pwrite(fd, MANIFEST_END, closing, at) != closing || ftruncate(fd, at + closing) != 0) give_up(errno);
}

static void print_numbers(FILE *f, const char *key, const int *numbers, int count) {
    fprintf(f, "\"%s\":", key);
    for (int i = 0; i < count; i++) fprintf(f, "%c%d", i ? ',' : '[', numbers[i]);
    fputc(']', f);
}

static void print_string(FILE *f, const char *key, const char *value) {
    fprintf(f, ",\"%s\":\"", key);
    for (const unsigned char *p = (const unsigned char *)value; *p; p++) fprintf(f, *p < ' ' || *p == '"' || *p == '\\' ? "\\u%04x" : "%c", *p);
    fputc('"', f);
}

// declare takes the start of a communicator's entry. It may fail, as where files
// have no locks: the members are then the ranks that use the communicator.
static void declare(struct draft *entry) {
    fputs("}" MANIFEST_END, entry->file);
    bool whole = fclose(entry->file) == 0;
    take_lock(); // a file's lock does not keep out threads
    int fd = whole ? open_in_folder(MANIFEST, O_RDWR) : -1;
    if (fd >= 0) {
        append_to_manifest(fd, entry->chars, entry->length);
        close(fd);
    }
    drop_lock();
    free(entry->chars);
}
