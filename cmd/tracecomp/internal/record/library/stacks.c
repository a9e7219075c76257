#include "stacks.h"

#include "modules.h"
#include "pmpi.h"

void walk_stack(struct stack *s, struct cursor *c) {
    enum step step = STEPPED;
    for (s->address_count = 0; step == STEPPED && s->address_count < DEEPEST_STACK; step = step_out(c))
        s->addresses[s->address_count++] = c->address;
    const uintptr_t start_bytes = 48; // of _start, for which an old C library has no rules
    s->is_whole = step == AT_ROOT || (step == STUCK && c->address - getauxval(AT_ENTRY) < start_bytes);
    if (s->is_whole && s->address_count > 1) s->address_count--; // _start, or clone
}

// add_frame returns false if the stack is full.
static bool add_frame(struct stack *s, struct frame f) {
    if (s->depth == DEEPEST_STACK) return false;
    s->frames[s->depth++] = f;
    return true;
}

// add_script adds the frames of one call of the evaluator, or else all that are left.
static bool add_script(struct stack *s, struct script_cursor *c, char **text, bool adds_all) {
    while (next_script_frame(c)) {
        if (*text + LONGEST_SCRIPT_FRAME > s->scripts + SCRIPT_BYTES) return false;
        char *end = spell_script_frame(c, *text);
        if (end > *text && !add_frame(s, (struct frame){0, *text})) return false;
        *text = end + 1;
        if (c->is_entry && !adds_all) break;
    }
    return true;
}

void choose_frames(struct stack *s, int first, bool is_interrupted) {
    int last_in_python = s->address_count - 1;
    while (last_in_python >= first && !is_in_python(s->addresses[last_in_python])) last_in_python--;
    struct script_cursor script;
    s->has_script = (last_in_python >= first || !s->is_whole) && start_script(&script, is_interrupted);
    if (last_in_python >= first && !s->has_script) s->is_whole = false;

    char *text = s->scripts;
    bool goes_on = true;
    s->depth = 0;
    for (int i = first; goes_on && i < s->address_count; i++) {
        uintptr_t address = s->addresses[i];
        const struct module *m = module_of(address);
        if (!m) goes_on = false;
        else if (s->has_script && is_in_python(address)) {
            if (i == last_in_python || is_in_evaluator(address)) goes_on = add_script(s, &script, &text, i == last_in_python);
        } else if (i == first || !(m->is_libc || m->is_mpi || is_in_recorder((void *)address))) {
            goes_on = add_frame(s, (struct frame){address, NULL});
        }
    }
    // A script's frames are known even where the walk got stuck before the interpreter, as in the kernels of a BLAS.
    if (s->has_script && last_in_python < first) add_script(s, &script, &text, true);
    if (!s->depth) add_frame(s, (struct frame){s->addresses[first], NULL}); // as in an interpreter that has no script any more
    s->is_whole &= goes_on;
}
