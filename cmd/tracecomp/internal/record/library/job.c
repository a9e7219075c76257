#include "job.h"

#include "meta.h"
#include "process.h"
#include "table.h"
#include "texts.h"

#define CLAIM ".job" // holds the job's key, and when it began
#define MANIFEST "trace.json"

// hydra_key returns 0 unless MPICH's launcher started the job. That sets no variable that names the job, but
// each node's proxy has the launcher's address, and the number of a spawned job, among its arguments.
static uint64_t hydra_key(void) {
    const char *fd = getenv("PMI_FD");
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (!fd || getsockopt(atoi(fd), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0) return 0;
    char path[32], arguments[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    ssize_t length = read_small_file(path, arguments, sizeof arguments);
    uint64_t key = 0;
    for (const char *word = arguments, *before = ""; word < arguments + length; before = word, word += strlen(word) + 1)
        if (strcmp(before, "--control-port") == 0 || (key && strcmp(before, "--pgid") == 0)) key = mix(key, hash_text(word));
    return key;
}

// job_key is the same for all ranks of a job. Under a launcher that is not known here, it is only the job's size.
static uint64_t job_key(void) {
    const char *name = getenv("PMIX_NAMESPACE");
    if (!name) name = getenv("PMI_JOBID");
    uint64_t key = hydra_key();
    return mix(key || !name ? key : hash_text(name), world_size);
}

struct job {
    uint64_t key;
    int64_t began; // in nanoseconds since 1970
};

// found_job makes the folder this job's. It returns 0, or an error: EEXIST if some job has it already.
static int found_job(struct job own) {
    char text[128];
    // A finished trace has no claim any more.
    if (access(in_folder(MANIFEST).chars, F_OK) == 0 && access(in_folder(CLAIM).chars, F_OK) != 0) return EEXIST;
    snprintf(text, sizeof text, "%" PRIx64 " %" PRId64 "\n", own.key, own.began);
    int error = create_in_folder(CLAIM, text);
    if (error) return error;
    snprintf(text, sizeof text, "{\"version\":3,\"world_size\":%d,\"began_unix_ns\":%" PRId64 "}\n", world_size, own.began);
    if ((error = create_in_folder(MANIFEST ".new", text))) return error;
    return rename(in_folder(MANIFEST ".new").chars, in_folder(MANIFEST).chars) == 0 ? 0 : errno;
}

// read_claim waits for a rank that has made the file and not yet written it, unless that was killed in between.
static bool read_claim(struct job *owner) {
    const int tries = 2000, nap_microseconds = 5000;
    char text[64];
    for (int try = 0; try < tries; try++) {
        if (read_small_file(in_folder(CLAIM).chars, text, sizeof text) < 0) return false;
        if (strchr(text, '\n')) return sscanf(text, "%" SCNx64 " %" SCNd64, &owner->key, &owner->began) == 2;
        usleep(nap_microseconds);
    }
    return false;
}

// try_folder returns 0 if the rank is to write into the folder, or an error: EEXIST if that is another job's.
static int try_folder(struct job *own) {
    struct job owner = *own;
    int error = found_job(*own);
    if (error == EEXIST && read_claim(&owner) && owner.key == own->key) error = 0;
    if (!error) error = open_meta();
    if (!error) *own = owner;
    return error;
}

bool join_job(int64_t *began) {
    struct job own = {job_key(), *began};
    size_t output_length = strlen(folder);
    int error = try_folder(&own);
    for (int number = 2; error == EEXIST; number++) {
        snprintf(folder + output_length, sizeof folder - output_length, "/job-%d", number);
        error = mkdir(folder, 0777) == 0 || errno == EEXIST ? try_folder(&own) : errno;
    }
    if (error) give_up(error);
    *began = own.began;
    return !error;
}
