#include "meta.h"

#include "process.h"

// The first line has a fixed length. It can so be rewritten when the disk is full.
enum { STATE_LENGTH = 256 };

static struct {
    int fd;
    off_t size;
    char process[HOST_NAME_MAX + 64];
} meta = {.fd = -1};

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

static int write_state(const char *state, const char *cause) {
    char line[STATE_LENGTH];
    int length = snprintf(line, sizeof line, "{\"process\":\"%s\",\"state\":\"%.12s\",\"cause\":\"%.64s\"}", meta.process, state, cause);
    memset(line + length, ' ', sizeof line - length);
    line[sizeof line - 1] = '\n';
    return write_at(meta.fd, line, sizeof line, 0);
}

void state_stop(const char *cause) {
    if (meta.fd >= 0) write_state("stopped", cause);
}

int open_meta(void) {
    char name[32];
    snprintf(name, sizeof name, "rank-%d.meta", own_rank);
    if ((meta.fd = open_in_folder(name, O_WRONLY | O_CREAT | O_EXCL)) < 0) return errno;
    name_process();
    meta.size = STATE_LENGTH;
    return write_state("recording", "");
}

void close_meta(void) {
    if (recording) write_state("ended", "");
    close(meta.fd);
    meta.fd = -1;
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
