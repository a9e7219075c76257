#include "sites.h"

#include "meta.h"
#include "modules.h"
#include "pmpi.h"
#include "process.h"
#include "table.h"
#include "tree.h"

// A stack is unwound only once. The unwinder's path depends on nothing but where it starts and the words that it reads,
// so a later call that starts there and finds the same words has the same stack.
//
// Stacks that start alike form a trie. Each holds the readings from where it parts from an earlier one, and
// its key is a hash of that one's key and of the word that differs. So a search compares each word once.
struct known_stack {
    struct entry entry;
    const struct text *site;
    bool has_script; // the site is then that of another entry, whose key has the script's frames too
    int count;
    struct reading readings[];
};

// A search is how far the trie has led.
struct search {
    uint64_t key;
    int compared;
};

enum { MOST_SITE_BYTES = 16 << 20 }; // for each thread, after which it starts anew

// spell_call gives a symbol or module, and an offset that addr2line takes. Neither depends on where it was loaded.
// A plugin's calls go by the module, because several plugins often define the same symbols.
static const struct text *spell_call(uintptr_t call) {
    uint64_t key = mix(mix('c', call), unloads);
    const struct text *name = recall(key);
    const struct module *m = module_of(call);
    if (name || !m || !(name = name_module(m))) return name;
    char symbol[LONGEST_FRAME - 20 + 1];
    Dl_info info;
    if (m->is_plugin || !dladdr((void *)call, &info) || !info.dli_sname || strlen(info.dli_sname) >= sizeof symbol)
        return remember(key, printed("%s+0x%" PRIxPTR, name->chars, call - m->base));
    make_plain(strcpy(symbol, info.dli_sname));
    return remember(key, printed("%s+0x%" PRIxPTR, symbol, call - (uintptr_t)info.dli_saddr));
}

// find_call returns the place of the program's call among the addresses, and puts it there if a jump has left no trace of it.
static int find_call(struct stack *s, void *caller) {
    int at = 0;
    while (at < s->address_count && s->addresses[at] != (uintptr_t)caller - 1) at++;
    if (at < s->address_count) return at;
    for (at = 0; at < s->address_count - 1; at++)
        if (!is_in_recorder((void *)s->addresses[at]) && !is_in_mpi((void *)s->addresses[at])) break;
    if (!caller) return at;
    if (at > 0) at--;
    s->addresses[at] = (uintptr_t)caller - 1;
    return at;
}

static const struct text *name_site(struct stack *s, void *caller) {
    int first = find_call(s, caller);
    const struct text *call = spell_call(s->addresses[first]);
    s->has_script = false;
    if (!call || settings.stack_depth == 1) return call;
    choose_frames(s, first, false);
    if (settings.stack_depth && s->depth > settings.stack_depth) s->depth = settings.stack_depth, s->is_whole = false;
    static int room = MOST_FRAMES;
    static atomic_bool is_full;
    uint64_t hash = plant_stack(s->frames, s->depth, s->is_whole, &room);
    if (!hash && room <= 0 && !atomic_exchange(&is_full, true))
        remark("a rank's stacks have more than 4 million frames in all, so its later sites have only one");
    return hash ? printed("%s@%016" PRIx64, call->chars, hash) : call;
}

static void keep_stack(struct thread *t, uint64_t key, const struct text *site, bool has_script, const struct reading *readings,
                       int count) {
    size_t bytes = sizeof(struct known_stack) + count * sizeof *readings;
    struct known_stack *k = allocate(1, bytes);
    if (!k) return;
    k->entry.key = key, k->site = site, k->has_script = has_script, k->count = count;
    if (count) memcpy(k->readings, readings, count * sizeof *readings);
    add_last(&t->sites, &k->entry);
    t->site_bytes += bytes;
}

static uint64_t key_of_script(uint64_t key) { return mix(mix(key, 'p'), hash_script()); }

// learn_site unwinds from its caller on, and puts the stack where the search has ended. That has compared -1 words if only a script is new.
__attribute__((noinline, cold)) static const struct text *learn_site(struct thread *t, void *caller, struct search at) {
    if (!t->stack && (t->stack = allocate(1, sizeof *t->stack))) t->stack->range = stack_range(pthread_self());
    struct stack *s = t->stack;
    if (!s) return NULL;
    survey_modules();
    find_python();
    struct cursor c;
    start_at_caller(&c, s->range);
    c.readings = s->readings, c.most_readings = sizeof s->readings / sizeof *s->readings;
    walk_stack(s, &c);
    const struct text *site = name_site(s, caller);
    if (settings.stack_depth == 1 && caller) c.reading_count = 0;

    if (at.compared < 0) keep_stack(t, at.key, site, false, NULL, 0);
    else if (at.compared <= c.reading_count) {
        keep_stack(t, at.key, site, s->has_script, s->readings + at.compared, c.reading_count - at.compared);
        if (s->has_script) keep_stack(t, key_of_script(at.key), site, false, NULL, 0);
    }
    return site;
}

__attribute__((noinline)) static void forget_sites(struct thread *t) {
    t->unloads = unloads, t->site_bytes = 0;
    free_entries(&t->sites);
}

__attribute__((noinline, no_sanitize_address)) const struct text *site_of(struct thread *t, void *caller) {
    __builtin_unwind_init(); // puts all the callers' registers into this frame, where the unwinder finds them
    if (t->unloads != atomic_load_explicit(&unloads, memory_order_relaxed) || t->site_bytes > MOST_SITE_BYTES) forget_sites(t);
    struct search at = {mix(mix(0, (uintptr_t)caller), (uintptr_t)__builtin_frame_address(0)), 0};
    const struct known_stack *k;
    while ((k = find(&t->sites, at.key))) {
        int i = 0;
        while (i < k->count && *k->readings[i].slot == k->readings[i].value) i++;
        if (i < k->count) at = (struct search){mix(mix(at.key, i + 1), *k->readings[i].slot), at.compared + i + 1};
        else if (k->has_script) at = (struct search){key_of_script(at.key), -1};
        else return k->site;
    }
    const struct text *volatile site = learn_site(t, caller, at); // a tail call would take this frame away
    return site;
}
