// What each thread keeps.

enum { MOST_POLLS = 32, POLLING_FUNCTIONS = 24, CACHED_TYPES = 64 };

struct type {
    MPI_Datatype handle;
    bool known, basic;
    unsigned generation; // how many derived types had been freed when this was looked up
    int64_t size;
    const struct text *signature;
};

// A poll is a row that further calls are counted in.
struct poll {
    uint64_t key, count;
    struct span tally; // its end time and count
};

struct thread {
    struct thread *next;
    int number; // from 1
    struct table frames, stacks;
    unsigned unloads; // how many there had been when those two tables were last emptied
    struct type types[CACHED_TYPES];

    struct span announced; // the rows that say that it is blocked
    int64_t start_before;  // the log's last start time before them

    int open_polls;
    struct poll polls[MOST_POLLS + POLLING_FUNCTIONS];
    struct { uint64_t key; int64_t since, inside; } spin;

    size_t room; // of the three arrays, which serve one call at a time
    struct operation **claimed;
    MPI_Status *statuses;
    MPI_Request *handles;
};

static __thread __attribute__((tls_model("initial-exec"))) struct {
    struct thread *thread;
    void *fortran_caller;
    bool inside; // of a recorded call, whose own MPI calls are not the program's
} current;

static struct thread *threads;
static struct pool thread_numbers;
static pthread_key_t thread_key;

static inline void withdraw(struct thread *t);

static void free_entries(struct table *t) {
    for (struct entry *e = empty_table(t), *next; e; e = next) {
        next = e->next;
        free(e);
    }
}

static void free_arrays(struct thread *t) {
    free(t->claimed);
    free(t->statuses);
    free(t->handles);
}

static void end_thread(void *state) {
    struct thread *t = state;
    pthread_mutex_lock(&lock);
    withdraw(t);
    release_number(&thread_numbers, t->number);
    struct thread **link = &threads;
    while (*link != t) link = &(*link)->next;
    *link = t->next;
    pthread_mutex_unlock(&lock);
    free_entries(&t->frames);
    free_entries(&t->stacks);
    free_arrays(t);
    free(t);
    current.thread = NULL;
}

static struct thread *begin_thread(void) {
    if (!(current.thread = allocate(1, sizeof *current.thread))) return NULL;
    pthread_mutex_lock(&lock);
    current.thread->number = take_number(&thread_numbers);
    current.thread->next = threads;
    threads = current.thread;
    // Some programs call MPI from more threads than they asked for.
    if (current.thread->number > 1 && !needs_lock) needs_lock = true, counter.in_use = false;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(thread_key, current.thread);
    return current.thread;
}

static inline struct thread *this_thread(void) { return current.thread ? current.thread : begin_thread(); }

static bool make_room(struct thread *t, size_t requests) {
    if (requests <= t->room) return true;
    free_arrays(t);
    t->claimed = allocate(2 * requests, sizeof *t->claimed);
    t->statuses = allocate(2 * requests, sizeof *t->statuses);
    t->handles = allocate(2 * requests, sizeof *t->handles);
    t->room = t->claimed && t->statuses && t->handles ? 2 * requests : 0;
    return t->room > 0;
}
