#include "sites.h"

#include "modules.h"
#include "pmpi.h"
#include "process.h"
#include "table.h"

struct frame {
    void *address; // to return to
    void **slot;   // where on the stack that is kept, or NULL if that is not known
};

struct site {
    struct entry entry;
    const struct text *name;
    bool in_libc;
    int depth;
    struct frame frames[];
};

// name_frame gives a symbol or module, and an offset that addr2line takes. Neither depends on where it was loaded.
// A plugin's frames go by the module, because several plugins often define the same symbols.
static void name_frame(struct site *s, char *call) {
    char symbol[LONGEST_FRAME - 20 + 1];
    Dl_info info;
    struct link_map *module;
    const struct text *module_name;
    if (!dladdr1(call, &info, (void **)&module, RTLD_DL_LINKMAP) || !(module_name = name_module(module, &info, call))) return;
    s->in_libc = strncmp(module_name->chars, "libc.so", strlen("libc.so")) == 0;
    if (info.dli_sname && strlen(info.dli_sname) < sizeof symbol && !is_plugin(module)) {
        make_plain(strcpy(symbol, info.dli_sname));
        s->name = printed("%s+0x%tx", symbol, call - (char *)info.dli_saddr);
    } else {
        s->name = printed("%s+0x%" PRIxPTR, module_name->chars, (uintptr_t)call - module->l_addr);
    }
}

static inline const struct site *frame_at(struct thread *t, void *return_address) {
    struct site *s = find(&t->frames, (uintptr_t)return_address);
    if (s || !(s = allocate(1, sizeof *s))) return s;
    s->entry.key = (uintptr_t)return_address;
    name_frame(s, (char *)return_address - 1);
    add_last(&t->frames, &s->entry);
    return s;
}

// A walk collects the frames from the program's call outwards.
struct walk {
    void *caller;
    int depth;
    struct frame frames[DEEPEST_STACK];
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *state) {
    struct walk *w = state;
    struct frame f = {(void *)_Unwind_GetIP(context), NULL};
    if (!w->depth && f.address != w->caller) return _URC_NO_REASON; // the recorder's, or a Fortran binding's
    if (!f.address || is_in_recorder(f.address)) return _URC_END_OF_STACK;
#ifdef __x86_64__
    void **slot = (void **)_Unwind_GetCFA(context) - 1;
    if (*slot == f.address) f.slot = slot;
#endif
    w->frames[w->depth++] = f;
    return w->depth < settings.stack_depth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// name_stack stops at the C library, which only starts the program or the thread.
static const struct text *name_stack(struct thread *t, const struct walk *w) {
    char name[LONGEST_SITE] = "", *end = name;
    for (int i = 0; i < w->depth; i++) {
        const struct site *frame = frame_at(t, w->frames[i].address);
        if (!frame || !frame->name || (i && frame->in_libc)) break;
        if (i) *end++ = '<';
        end = stpcpy(end, frame->name->chars);
    }
    return text_of(name);
}

static bool is_on_stack(const struct site *s) {
    for (int i = 0; i < s->depth; i++)
        if (*s->frames[i].slot != s->frames[i].address) return false;
    return true;
}

// stack_at unwinds each stack only once. If a later call comes from the same place at the same
// height, and every return address is still in its slot, then it has the same stack.
__attribute__((noinline)) static const struct text *stack_at(struct thread *t, void *caller) {
    uint64_t key = mix((uintptr_t)caller, mix(0, (uintptr_t)__builtin_frame_address(0)));
    for (struct site *s = find(&t->stacks, key); s; s = (struct site *)find_from(s->entry.next, key))
        if (is_on_stack(s)) return s->name;

    struct walk w = {.caller = caller};
    _Unwind_Backtrace(visit_frame, &w);
    if (!w.depth) w.frames[w.depth++].address = caller;
    const struct text *name = name_stack(t, &w);
    for (int i = 0; i < w.depth; i++)
        if (!w.frames[i].slot) return name;
    struct site *s = allocate(1, sizeof *s + w.depth * sizeof *w.frames);
    if (!s) return name;
    s->entry.key = key, s->name = name, s->depth = w.depth;
    memcpy(s->frames, w.frames, w.depth * sizeof *w.frames);
    add_last(&t->stacks, &s->entry);
    return name;
}

__attribute__((noinline)) static void forget_sites(struct thread *t) {
    t->unloads = unloads;
    free_entries(&t->frames);
    free_entries(&t->stacks);
}

inline const struct text *site_of(struct thread *t, void *caller) {
    if (t->unloads != atomic_load_explicit(&unloads, memory_order_relaxed)) forget_sites(t);
    if (settings.stack_depth > 1) return stack_at(t, caller);
    const struct site *s = frame_at(t, caller);
    return s ? s->name : NULL;
}

static _Unwind_Reason_Code pass_mpi_frame(struct _Unwind_Context *context, void *caller) {
    void *address = *(void **)caller = (void *)_Unwind_GetIP(context);
    return is_in_recorder(address) || is_in_mpi(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void *caller_of_mpi(void) {
    void *caller = NULL;
    _Unwind_Backtrace(pass_mpi_frame, &caller);
    return caller;
}
