#include "census.h"

#include "meta.h"
#include "pmpi.h"
#include "samples.h"
#include "threads.h"

// The threads that start in these libraries run none of the program's code.
static const char *const closed_libraries[] = {
    "blas",     "blis",   "libmkl", "libfftw",     "libcuda", "libnccl", "libhsa",    "libamdhip", "libze_",
    "jemalloc", "libzmq", "libmpi", "libopen-pal", "libpmix", "libucs",  "libfabric", NULL,
};
static const char *const openmp_libraries[] = {"libgomp", "libomp", "libiomp", "libnvomp", NULL};

atomic_bool has_idle_team;

static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
static int own_threads = 1, team_threads;
static bool team_calls_mpi;
static pid_t counted_process; // which a child of fork is not
static int (*_Atomic in_parallel)(void);

// change_count adds to one of the two counts.
static void change_count(int *count, int change) {
    if (counted_process && counted_process != getpid()) return;
    pthread_mutex_lock(&counting);
    *count += change;
    has_idle_team = counted_process && team_threads && !team_calls_mpi;
    if (counted_process) state_threads(own_threads + (team_calls_mpi ? team_threads : 0));
    pthread_mutex_unlock(&counting);
}

__attribute__((cold)) void note_parallel_call(void) {
    if (!in_parallel()) return;
    team_calls_mpi = true;
    change_count(&team_threads, 0);
}

void start_census(void) {
    counted_process = getpid();
    change_count(&own_threads, 0);
}

static bool is_one_of(const char *path, const char *const *libraries) {
    while (*libraries && !strstr(basename(path), *libraries)) libraries++;
    return *libraries && strstr(basename(path), ".so");
}

// count_for returns where a thread is counted that starts in some code, or NULL if it is not.
static int *count_for(void *code) {
    Dl_info info;
    if (current.call) return NULL;
    if (!dladdr(code, &info)) return &own_threads;
    if (is_one_of(info.dli_fname, closed_libraries)) return NULL;
    if (!is_one_of(info.dli_fname, openmp_libraries)) return &own_threads;
    if (!in_parallel) in_parallel = (int (*)(void))dlsym(module_at(code), "omp_in_parallel");
    return in_parallel ? &team_threads : &own_threads;
}

struct launch {
    void *(*code)(void *), *argument;
    int *count;
    struct sampled_thread sampled;
};

// leave_census also runs when the thread exits or is cancelled.
static void leave_census(struct launch *l) {
    leave_samples(&l->sampled);
    change_count(l->count, -1);
}

static void *run_counted(void *given) {
    __attribute__((cleanup(leave_census))) struct launch l = *(struct launch *)given;
    free(given);
    join_samples(&l.sampled);
    return l.code(l.argument);
}

static void *find_next_function(const char *name) { return dlsym(RTLD_NEXT, name); }

__attribute__((visibility("default"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*code)(void *),
                                                          void *argument) {
    __typeof__(pthread_create) *real = FOUND_ONCE(find_next_function, "pthread_create");
    int *count = count_for(code);
    struct launch *l = count ? malloc(sizeof *l) : NULL;
    if (!l) return real(thread, attributes, code, argument);
    *l = (struct launch){code, argument, count, {.is_in_team = count == &team_threads}};
    change_count(count, 1);
    int error = real(thread, attributes, run_counted, l);
    if (error) {
        change_count(count, -1);
        free(l);
    }
    return error;
}
