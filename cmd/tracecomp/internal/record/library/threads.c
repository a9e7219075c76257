// What each thread keeps, and the names of its call sites.

enum { LONGEST_SITE = 200, MOST_POLLS = 32, POLLING_FUNCTIONS = 12 };

struct site {
    struct entry entry;
    size_t length;
    char name[];
};

// A poll is a row that further calls are counted in.
struct poll {
    uint64_t key, count;
    struct span cells; // from its end time to its repeat
};

struct thread {
    int number; // from 1
    struct table sites;
    struct span announced; // the rows that say that it is blocked

    int open_polls;
    struct poll polls[MOST_POLLS + POLLING_FUNCTIONS];
    struct { uint64_t key; int64_t since, inside; } spin;

    size_t room; // of the two arrays, which serve one call at a time
    struct operation **claimed;
    MPI_Status *statuses;
};

static __thread __attribute__((tls_model("initial-exec"))) struct {
    struct thread *thread;
    void *fortran_caller;
    bool inside; // of a recorded call, whose own MPI calls are not the program's
} current;

static struct pool thread_numbers;
static pthread_key_t thread_key;

static void end_thread(void *state) {
    struct thread *t = state;
    pthread_mutex_lock(&lock);
    retract(t->announced);
    release_number(&thread_numbers, t->number);
    pthread_mutex_unlock(&lock);
    for (struct entry *e = empty_table(&t->sites), *next; e; e = next) {
        next = e->next;
        free(e);
    }
    free(t->claimed);
    free(t->statuses);
    free(t);
    current.thread = NULL;
}

static struct thread *this_thread(void) {
    if (current.thread || !(current.thread = allocate(1, sizeof *current.thread))) return current.thread;
    pthread_mutex_lock(&lock);
    current.thread->number = take_number(&thread_numbers);
    pthread_mutex_unlock(&lock);
    pthread_setspecific(thread_key, current.thread);
    return current.thread;
}

static bool make_room(struct thread *t, size_t requests) {
    if (requests <= t->room) return true;
    free(t->claimed);
    free(t->statuses);
    t->claimed = allocate(2 * requests, sizeof *t->claimed);
    t->statuses = allocate(2 * requests, sizeof *t->statuses);
    t->room = t->claimed && t->statuses ? 2 * requests : 0;
    return t->room > 0;
}

// name_site writes a symbol or module, and an offset that addr2line takes. Neither depends on where it was loaded.
static int name_site(char *name, char *call) {
    Dl_info info;
    struct link_map *module;
    if (!dladdr1(call, &info, (void **)&module, RTLD_DL_LINKMAP)) return 0;
    const char *base = info.dli_sname ? info.dli_sname : basename(info.dli_fname);
    uintptr_t origin = info.dli_sname ? (uintptr_t)info.dli_saddr : module->l_addr;
    int length = sprintf(name, "%.*s+0x%" PRIxPTR, LONGEST_SITE - 20, base, (uintptr_t)call - origin);
    // What CSV would need quoted, or a spreadsheet would run, is not kept.
    for (int i = 0; i < length; i++)
        if (name[i] <= ' ' || name[i] > '~' || strchr(i ? ",\"" : ",\"'=+-@", name[i])) name[i] = '_';
    return length;
}

static const struct site *site_of(struct thread *t, void *return_address) {
    struct site *s = find(&t->sites, (uintptr_t)return_address);
    if (s) return s;
    char name[LONGEST_SITE];
    int length = name_site(name, (char *)return_address - 1);
    if (!(s = allocate(1, sizeof *s + length))) return NULL;
    s->entry.key = (uintptr_t)return_address, s->length = length;
    memcpy(s->name, name, length);
    add_last(&t->sites, &s->entry);
    return s;
}
