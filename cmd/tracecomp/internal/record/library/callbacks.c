#include "callbacks.h"

#include "clock.h"
#include "completions.h"
#include "process.h"

// An interruption holds what the thread had for the call that a callback runs in.
struct interruption {
    struct current current;
    struct arrays arrays;
};

// resume_call also runs when the callback throws.
static void resume_call(struct interruption *i) {
    struct call *c = i->current.call;
    bool made_calls = current.callback_made_calls;
    i->current.thread = current.thread;
    current = i->current;
    if (!c || !c->thread) return;
    free_arrays(&c->thread->arrays);
    c->thread->arrays = i->arrays;
    if (!made_calls) return;
    // The call's rows come after those of the callback, and so must its times.
    c->start = now(), c->number = c->spelled_start.length = 0;
    announce_again(c, NULL);
}

word run_callback(routine *code, word *words, void *fortran_caller) {
    __attribute__((cleanup(resume_call))) struct interruption i = {.current = current};
    struct thread *t = current.call ? current.call->thread : NULL;
    if (t) i.arrays = t->arrays, t->arrays = (struct arrays){0};
    current.call = NULL, current.fortran_caller = fortran_caller;
    current.callback = (char *)code, current.callback_made_calls = false;
    return forward(&(struct call){.real = code, .words = words});
}

// An error handler gets no argument that could say which it is, so each callback needs a relay of its own.
enum { RELAYS = 0200 };
static routine *_Atomic callbacks[RELAYS];

#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SIXTY_FOUR(f, n) \
    EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define EACH_RELAY(f) SIXTY_FOUR(f, 00) SIXTY_FOUR(f, 01)

// No callback has more than seven arguments, which is what Fortran's copy callback has.
__attribute__((noinline)) static word relay(word a, word b, word c, word d, word e, word f, word g, int number) {
    return run_callback(callbacks[number], (word[WORDS]){a, b, c, d, e, f, g}, NULL);
}

#define DEFINE_RELAY(n) \
    static word relay_##n(word a, word b, word c, word d, word e, word f, word g) { return relay(a, b, c, d, e, f, g, n); }
#define LIST_RELAY(n) relay_##n,
EACH_RELAY(DEFINE_RELAY)

// relay_for returns the callback itself if that is a predefined one, or once all relays are taken.
static word relay_for(word callback) {
    static word (*const relays[RELAYS])(word, word, word, word, word, word, word) = {EACH_RELAY(LIST_RELAY)};
    const word lowest_address = 4096; // below which the standard ABI has its constants
    if (callback < lowest_address || is_in_mpi((void *)callback)) return callback;
    for (int i = 0; i < RELAYS; i++) {
        routine *owner = NULL;
        if (atomic_compare_exchange_strong(&callbacks[i], &owner, (routine *)callback) || owner == (routine *)callback)
            return (word)relays[i];
    }
    return callback;
}

int relay_callbacks(struct call *c) {
    for (int i = 0; recording && !current.call && i < c->function->callbacks; i++) c->words[i] = relay_for(c->words[i]);
    return forward(c);
}
