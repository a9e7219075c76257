#include "meta.h"

#include "process.h"

// The first line, the head, has a fixed length. It can so be rewritten when the disk is full.
enum { HEAD_LENGTH = 256 };

static struct {
    int fd;
    off_t size;
    char process[HOST_NAME_MAX + 64], cause[64];
    const char *state;
    int threads;
    int64_t seen;
    pthread_mutex_t head;
} meta = {.fd = -1, .head = PTHREAD_MUTEX_INITIALIZER};

// name_process spells what the Go package process reads.
static void name_process(void) {
    enum { FIELDS_BEFORE_START = 20 }; // counted from the end of the program's name
    char host[HOST_NAME_MAX + 1] = "", status[1024];
    struct stat pid_namespace = {0};
    gethostname(host, sizeof host - 1);
    stat("/proc/self/ns/pid", &pid_namespace);
    read_small_file("/proc/self/stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FIELDS_BEFORE_START; i++) field = strchr(field + 1, ' ');
    snprintf(meta.process, sizeof meta.process, "%s-%ju-%d-%llu", host, (uintmax_t)pid_namespace.st_ino, getpid(),
             field ? strtoull(field, NULL, 10) : 0);
}

// write_head needs the head's mutex. Its numbers have a fixed width, so that a reader who sees half a change can still read it.
static int write_head(void) {
    char line[HEAD_LENGTH];
    if (meta.fd < 0) return 0;
    int length = snprintf(line, sizeof line,
                          "{\"process\":\"%.120s\",\"state\":\"%.9s\",\"cause\":\"%.48s\",\"threads\":%7d,\"seen\":%11" PRId64 "}",
                          meta.process, meta.state, meta.cause, meta.threads, meta.seen);
    memset(line + length, ' ', sizeof line - length);
    line[sizeof line - 1] = '\n';
    return write_at(meta.fd, line, sizeof line, 0);
}

static int write_state(const char *state, const char *cause) {
    pthread_mutex_lock(&meta.head);
    meta.state = state;
    snprintf(meta.cause, sizeof meta.cause, "%s", cause);
    int error = write_head();
    pthread_mutex_unlock(&meta.head);
    return error;
}

void state_stop(const char *cause) { write_state("stopped", cause); }

void state_threads(int count) {
    pthread_mutex_lock(&meta.head);
    meta.threads = count;
    write_head();
    pthread_mutex_unlock(&meta.head);
}

void state_seen(int64_t time) {
    pthread_mutex_lock(&meta.head);
    meta.seen = time;
    write_head();
    pthread_mutex_unlock(&meta.head);
    sync_file_range(meta.fd, 0, HEAD_LENGTH, SYNC_FILE_RANGE_WRITE); // NFS would keep it on this node for half a minute
}

int open_meta(void) {
    char name[32];
    snprintf(name, sizeof name, "rank-%d.meta", own_rank);
    if ((meta.fd = open_in_folder(name, O_WRONLY | O_CREAT | O_EXCL)) < 0) return errno;
    name_process();
    meta.size = HEAD_LENGTH;
    return write_state("recording", "");
}

void close_meta(void) {
    if (recording) write_state("ended", "");
    pthread_mutex_lock(&meta.head);
    close(meta.fd);
    meta.fd = -1;
    pthread_mutex_unlock(&meta.head);
}

void print_numbers(FILE *f, const char *key, const int *numbers, int count) {
    fprintf(f, ",\"%s\":", key);
    for (int i = 0; i < count; i++) fprintf(f, "%c%d", i ? ',' : '[', numbers[i]);
    fputc(']', f);
}

void print_string(FILE *f, const char *key, const char *value) {
    fprintf(f, ",\"%s\":\"", key);
    for (const unsigned char *p = (const unsigned char *)value; *p; p++)
        fprintf(f, *p < ' ' || *p == '"' || *p == '\\' ? "\\u%04x" : "%c", *p);
    fputc('"', f);
}

void declare(struct draft *entry) {
    fputs("}\n", entry->file);
    if (fclose(entry->file) != 0) give_up(ENOMEM);
    take_lock();
    int error = recording ? write_at(meta.fd, entry->chars, entry->length, meta.size) : 0;
    if (error) give_up(error);
    meta.size += entry->length;
    drop_lock();
    free(entry->chars);
}

void remark(const char *text) {
    struct draft line;
    if (!open_draft(&line)) return;
    fprintf(line.file, "{\"remark\":\"%s\"", text);
    declare(&line);
}
