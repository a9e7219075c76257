#include "leaks.h"

#include "meta.h"
#include "process.h"

// A maker is a function at one site.
struct maker {
    struct entry entry;
    const struct text *function, *site;
    int64_t alive; // of the handles that it made
};

struct handle {
    struct entry entry;
    const void *variable; // where the program received it
    struct maker *maker;
};

static struct table makers, live_handles;

// variable_of returns where a call has the handle that it makes or frees.
static const void *variable_of(const struct call *c) {
    if (HAS(c, group_handle)) return GET(c, void *, group_handle);
    return HAS(c, op_handle) ? GET(c, void *, op_handle) : GET(c, void *, datatype_handle);
}

// handle_key returns 0 for what need not be freed.
static uint64_t handle_key(const struct call *c) {
    const void *variable = variable_of(c);
    if (!variable) return 0;
    if (HAS(c, op_handle)) return mix('o', (word) * (MPI_Op *)variable);
    if (HAS(c, datatype_handle)) return mix('t', (word) * (MPI_Datatype *)variable);
    MPI_Group group = *(MPI_Group *)variable;
    return group == MPI_GROUP_EMPTY || group == MPI_GROUP_NULL ? 0 : mix('g', (word)group);
}

// maker_of needs the lock.
static struct maker *maker_of(const struct call *c) {
    uint64_t key = mix(mix(0, (word)c->name), (word)c->site);
    struct maker *m = find(&makers, key);
    if (m || !(m = allocate(1, sizeof *m))) return m;
    m->entry.key = key, m->function = c->name, m->site = c->site;
    add_last(&makers, &m->entry);
    return m;
}

int follow_handle(struct call *c) {
    int result = forward(c);
    uint64_t key = result == MPI_SUCCESS ? handle_key(c) : 0;
    if (!key) return result;
    take_lock();
    struct maker *m = maker_of(c);
    struct handle *h = m ? allocate(1, sizeof *h) : NULL;
    if (h) {
        *h = (struct handle){{.key = key}, variable_of(c), m};
        m->alive++;
        add_last(&live_handles, &h->entry);
    }
    drop_lock();
    return result;
}

// find_handle prefers what was stored in this variable, since each MPI_Comm_group of a communicator gives the same handle.
static struct handle *find_handle(uint64_t key, const void *variable) {
    const int farthest = 64;
    struct handle *oldest = find(&live_handles, key), *h = oldest;
    for (int i = 0; h && i < farthest; i++, h = (struct handle *)find_from(h->entry.next, key))
        if (h->variable == variable) return h;
    return oldest;
}

// forget_handle forgets first, since MPI may give the handle to another thread.
int forget_handle(struct call *c) {
    uint64_t key = recording && !current.call ? handle_key(c) : 0;
    if (!key) return forward(c);
    take_lock();
    struct handle *h = find_handle(key, variable_of(c));
    if (h) {
        h->maker->alive--;
        remove_entry(&live_handles, &h->entry);
    }
    drop_lock();
    free(h);
    return forward(c);
}

void declare_leaks(void) {
    for (struct entry *e = empty_table(&makers); e; e = e->next) {
        const struct maker *m = (struct maker *)e;
        struct draft line;
        if (!m->alive || !open_draft(&line)) continue;
        fprintf(line.file, "{\"leaked\":%" PRId64, m->alive);
        print_string(line.file, "function", m->function->chars);
        if (m->site) print_string(line.file, "site", m->site->chars);
        declare(&line);
    }
}
