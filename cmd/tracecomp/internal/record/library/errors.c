#include "errors.h"

#include "clock.h"
#include "completions.h"
#include "process.h"
#include "rows.h"
#include "sites.h"
#include "words.h"

// A failure is a call whose error handler is running. It is a copy, since a handler may leave by longjmp.
struct failure {
    struct call call;
    int error;
    bool is_kept;
};

void keep_error(struct thread *t) {
    struct failure *f = t->failure;
    if (!f || f->is_kept) return;
    f->is_kept = true;
    f->call.end = now();
    emit_refusal(&f->call, f->error);
}

// name_failed_call spells a function as the standard does. MPICH names its inner one, such as "internal_Send".
static const struct text *name_failed_call(const char *given) {
    const char *stem = given ? strchr(given, '_') : NULL;
    return stem && isupper((unsigned char)stem[1]) && !strpbrk(stem, " ,\"\n") ? printed("MPI%s", stem) : NULL;
}

// A raising is an error on its way to its handler. It has no call if the error is not to be announced.
struct raising {
    struct call *call;
    struct call unrecorded; // stands for a call that the recorder did not see begin
    bool returned;
};

static void begin_raising(struct raising *r, const char *function, int error) {
    struct thread *t = recording && error != MPI_SUCCESS ? this_thread() : NULL;
    if (!t || t->failure) return;
    struct call *c = current.call;
    if (!c) {
        c = &r->unrecorded;
        *c = (struct call){.thread = t, .name = name_failed_call(function), .site = site_of(t, NULL)};
    }
    if (!c->thread || !c->name || !(t->failure = allocate(1, sizeof *t->failure))) return;
    if (!c->rows && !c->claims) c->start = now();
    *t->failure = (struct failure){.call = *c, .error = error};
    retain(c->comm);
    announce_again(c, error_text(error));
    r->call = c;
}

// end_raising also runs when the handler throws. The call then has no other chance to write its row.
static void end_raising(struct raising *r) {
    struct call *c = r->call;
    if (!c) return;
    if (!r->returned && c != &r->unrecorded) keep_error(c->thread);
    struct failure *f = c->thread->failure;
    c->thread->failure = NULL;
    c->refused = f->is_kept;
    release(f->call.comm);
    free(f);
    if (r->returned) announce_again(c, NULL);
}

static word raise_error(routine *real, word *words, const char *function, int error) {
    __attribute__((cleanup(end_raising))) struct raising r = {0};
    begin_raising(&r, function, error);
    word result = forward(&(struct call){.real = real, .words = words});
    r.returned = true;
    return result;
}

// RAISER defines one of the MPI's functions, given which of its arguments are the call's name and the error.
#define RAISER(name, function, error)                                                                \
    __attribute__((visibility("default"))) routine name;                                             \
    word name(EACH_WORD(PARAMETER)) {                                                                \
        routine *real = (routine *)next_definition(#name, __builtin_return_address(0));              \
        return raise_error(real, (word[]){EACH_WORD(ARGUMENT)}, (const char *)function, (int)error); \
    }

#ifdef OPEN_MPI
RAISER(ompi_errhandler_invoke, word4, word3)
#else
RAISER(MPIR_Err_return_comm, word1, word2)
RAISER(MPIR_Err_return_win, word1, word2)
RAISER(MPIR_Err_return_group, word1, word2)
#endif
