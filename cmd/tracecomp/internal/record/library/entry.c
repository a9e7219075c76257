#include "entry.h"

#include "callbacks.h"
#include "census.h"
#include "comms.h"
#include "errors.h"
#include "leaks.h"
#include "lifetime.h"
#include "objects.h"
#include "pmpi.h"
#include "process.h"
#include "requests.h"
#include "sites.h"
#include "threads.h"

static routine *find_next(struct symbol *s, void *caller) {
    routine *next = (routine *)next_definition(s->name, caller);
    if (!next) {
        dprintf(STDERR_FILENO, "tracecomp: the program calls %s, which its MPI lacks\n", s->name);
        abort();
    }
    return s->next = next;
}

// leave_call also runs when an error handler throws.
static void leave_call(struct call **c) {
    release((*c)->comm);
    current.call = NULL;
}

// subject_of returns the communicator, window or file that a call acts on, with a reference of its own.
static inline struct comm *subject_of(const struct call *c) {
    if (HAS(c, comm)) return retain(comm_of(GET(c, MPI_Comm, comm)));
    if (HAS(c, requests)) return NULL;
    if (HAS(c, window)) return find_object(window_key(GET(c, MPI_Win, window)));
    if (HAS(c, file)) return find_object(file_key(GET(c, MPI_File, file)));
    if (HAS(c, old_comm) && WORD(c, old_comm)) return retain(comm_of(*GET(c, MPI_Comm *, old_comm)));
    if (HAS(c, old_window) && WORD(c, old_window)) return find_object(window_key(*GET(c, MPI_Win *, old_window)));
    if (HAS(c, old_file) && WORD(c, old_file)) return find_object(file_key(*GET(c, MPI_File *, old_file)));
    return NULL;
}

// note_callback prepares for a call that a callback makes, and returns its caller.
__attribute__((cold)) static void *note_callback(const struct call *c, void *caller) {
    if (c->function->record != follow_handle) {
        current.callback_made_calls = true;
        keep_error(c->thread);
    }
    // A callback that ends in a jump leaves no address of its own.
    return is_in_recorder(caller) ? current.callback + 1 : caller;
}

static inline word enter_c(struct symbol *s, struct call *call, void *caller) {
    bool initializes = !call->function->record;
    if (current.call || !(initializes || atomic_load_explicit(&recording, memory_order_relaxed))) return forward(call);

    __attribute__((cleanup(leave_call))) struct call *c = call;
    current.call = c;
    if (initializes) return record_init(c, caller);
    c->name = atomic_load_explicit(&s->text, memory_order_acquire);
    if (!c->name) c->name = s->text = text_of(c->function->name);
    if (!c->name || !(c->thread = this_thread())) return forward(c);
    if (atomic_load_explicit(&has_idle_team, memory_order_relaxed)) note_parallel_call();
    if (current.callback) caller = note_callback(c, caller);
    c->site = site_of(c->thread, caller);
    c->comm = subject_of(c);
    return c->function->record(c);
}

static void leave_fortran(void **outer) { current.fortran_caller = *outer; }

__attribute__((noinline)) static word enter_fortran(struct call *c, void *caller) {
    // MPI makes no Fortran call itself, so one within a call comes from a callback, which got no relay.
    if (current.call) return run_callback(c->real, c->words, caller);
    __attribute__((cleanup(leave_fortran))) void *outer = current.fortran_caller;
    if (!outer) current.fortran_caller = caller;
    return forward(c);
}

__attribute__((noinline)) word enter(struct symbol *s, word *words, void *caller) {
    struct call c; // an initialiser would clear all of it, slowly
    c.function = s->function, c.words = words, c.comm = NULL, c.number = c.spelled_start.length = c.spelled_end.length = 0;
    c.thread = NULL, c.rows = NULL, c.claims = 0, c.refused = false;
    c.real = atomic_load_explicit(&s->next, memory_order_relaxed);
    if (!c.real) c.real = find_next(s, caller);
    if (!s->function) return enter_fortran(&c, caller);
    if (s->function->is_passive) return s->function->record(&c);
    if (!current.fortran_caller && s->name[0] == 'P') return forward(&c);
    return enter_c(s, &c, current.fortran_caller ? current.fortran_caller : caller);
}
