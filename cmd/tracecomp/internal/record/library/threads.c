#include "threads.h"

#include "clock.h"
#include "process.h"
#include "rows.h"
#include "spins.h"

__thread __attribute__((tls_model("initial-exec"))) struct current current;

struct thread *threads;
static struct pool thread_numbers;
pthread_key_t thread_key;

void free_entries(struct table *t) {
    for (struct entry *e = empty_table(t), *next; e; e = next) {
        next = e->next;
        free(e);
    }
}

void free_arrays(struct arrays *a) {
    free(a->claimed);
    free(a->statuses);
    free(a->handles);
}

void end_thread(void *state) {
    struct thread *t = state;
    pthread_mutex_lock(&lock);
    withdraw(t);
    end_spin(t);
    release_number(&thread_numbers, t->number);
    struct thread **link = &threads;
    while (*link != t) link = &(*link)->next;
    *link = t->next;
    pthread_mutex_unlock(&lock);
    free_entries(&t->sites);
    free(t->stack);
    free_arrays(&t->arrays);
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

inline struct thread *this_thread(void) { return current.thread ? current.thread : begin_thread(); }

bool make_room(struct arrays *a, size_t requests) {
    if (requests <= a->room) return true;
    free_arrays(a);
    a->claimed = allocate(2 * requests, sizeof *a->claimed);
    a->statuses = allocate(2 * requests, sizeof *a->statuses);
    a->handles = allocate(2 * requests, sizeof *a->handles);
    a->room = a->claimed && a->statuses && a->handles ? 2 * requests : 0;
    return a->room > 0;
}
