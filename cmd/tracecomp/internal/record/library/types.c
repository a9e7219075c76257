#include "types.h"

#include "pmpi.h"
#include "process.h"
#include "table.h"
#include "texts.h"

// A unit is what a type's signature repeats, as runs of basic types. With no runs it is unknown.
enum { MOST_RUNS = 16 };
struct unit {
    int count;
    struct run {
        char name[32];
        int64_t bytes;
    } runs[MOST_RUNS];
};

// The contents of a derived type are the types that it was made from.
struct contents {
    int combiner;
    MPI_Count count;
    MPI_Datatype *types;
    int *integers;
    MPI_Count *large_counts; // NULL unless a large-count constructor made it
};

static int type_keyval;
static atomic_uint types_freed;
static MPI_Comm quiet_comm; // returns its errors

static int64_t size_of(MPI_Datatype type) {
    MPI_Count size = 0;
    PMPI(Type_size_x)(type, &size);
    return size > 0 ? size : 0;
}

// read_envelope sets the numbers of integers, addresses, large counts and types, and returns the combiner.
static int read_envelope(MPI_Datatype type, MPI_Count n[4]) {
    int combiner;
#if MPI_VERSION >= 4
    PMPI(Type_get_envelope_c)(type, &n[0], &n[1], &n[2], &n[3], &combiner);
#else
    int integers, addresses, types;
    PMPI(Type_get_envelope)(type, &integers, &addresses, &types, &combiner);
    n[0] = integers, n[1] = addresses, n[2] = 0, n[3] = types;
#endif
    return combiner;
}

static bool is_basic(MPI_Datatype type) {
    MPI_Count n[4];
    return read_envelope(type, n) == MPI_COMBINER_NAMED || n[3] == 0;
}

static struct contents open_contents(MPI_Datatype type) {
    MPI_Count n[4];
    struct contents c = {.combiner = read_envelope(type, n)};
    MPI_Aint *addresses = allocate(n[1], sizeof *addresses);
    c.integers = allocate(n[0], sizeof *c.integers);
    c.large_counts = n[2] ? allocate(n[2], sizeof *c.large_counts) : NULL;
    c.types = allocate(n[3], sizeof *c.types);
    if (addresses && c.integers && c.types && (c.large_counts || !n[2])) {
#if MPI_VERSION >= 4
        PMPI(Type_get_contents_c)(type, n[0], n[1], n[2], n[3], c.integers, addresses, c.large_counts, c.types);
#else
        PMPI(Type_get_contents)(type, n[0], n[1], n[3], c.integers, addresses, c.types);
#endif
        c.count = n[3];
    }
    free(addresses);
    return c;
}

static void close_contents(struct contents *c) {
    for (MPI_Count i = 0; i < c->count; i++)
        if (!is_basic(c->types[i])) PMPI(Type_free)(&c->types[i]);
    free(c->types);
    free(c->integers);
    free(c->large_counts);
}

static void name_basic_type(struct unit *u, MPI_Datatype type) {
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;
    PMPI(Type_get_name)(type, name, &length);
    const char *stem = name + strlen("MPI_");
    if (strncmp(name, "MPI_", strlen("MPI_")) != 0 || strlen(stem) >= sizeof u->runs[0].name) return;
    u->runs[0] = (struct run){.bytes = size_of(type)};
    for (int i = 0; stem[i]; i++) u->runs[0].name[i] = isalnum((unsigned char)stem[i]) ? lower_case(stem[i]) : '_';
    u->count = 1;
}

// add_runs repeats a part until it has some bytes. It fails if the unit becomes too long.
static bool add_runs(struct unit *u, const struct unit *part, int64_t bytes) {
    for (int i = 0; part->count && bytes > 0; i = (i + 1) % part->count) {
        struct run run = part->runs[i];
        if (part->count == 1) run.bytes = bytes;
        bytes -= run.bytes;
        if (u->count && strcmp(u->runs[u->count - 1].name, run.name) == 0) u->runs[u->count - 1].bytes += run.bytes;
        else if (u->count < MOST_RUNS) u->runs[u->count++] = run;
        else return false;
    }
    return bytes <= 0;
}

static void find_unit(struct unit *u, MPI_Datatype type, int depth) {
    const int deepest = 32;
    u->count = 0;
    if (is_basic(type)) name_basic_type(u, type);
    if (is_basic(type) || depth > deepest) return;
    struct contents c = open_contents(type);
    if (c.count == 1) find_unit(u, c.types[0], depth + 1);
    bool known = c.count > 1 && c.combiner == MPI_COMBINER_STRUCT;
    for (MPI_Count i = 0; known && i < c.count; i++) {
        struct unit part;
        find_unit(&part, c.types[i], depth + 1);
        known = add_runs(u, &part, size_of(c.types[i]) * (c.large_counts ? c.large_counts[i + 1] : c.integers[i + 1]));
        if (!known) u->count = 0;
    }
    close_contents(&c);
}

static const struct text *signature_of(MPI_Datatype type) {
    struct unit u;
    char text[MOST_RUNS * sizeof(struct run) * 2] = "", *end = text;
    find_unit(&u, type, 0);
    if (u.count == 1) sprintf(text, "type=%s", u.runs[0].name);
    for (int i = 0; u.count > 1 && i < u.count; i++)
        end += sprintf(end, "%s%s:%" PRId64, i ? "+" : "type=", u.runs[i].name, u.runs[i].bytes);
    return text_of(text);
}

// forget_type runs before a derived type's handle can be used again.
static int forget_type(MPI_Datatype type, int keyval, void *signature, void *extra) {
    (void)type, (void)keyval, (void)signature, (void)extra;
    types_freed++;
    return MPI_SUCCESS;
}

// learn_type first has MPI judge the handle, in a send to nobody. Asking
// for the size of a bad one would end a program that wanted the error back.
static void learn_type(struct type *t, MPI_Datatype handle) {
    *t = (struct type){.handle = handle, .generation = types_freed};
    if (handle == MPI_DATATYPE_NULL || PMPI(Send)(t, 1, handle, MPI_PROC_NULL, 0, quiet_comm) != MPI_SUCCESS) return;
    t->known = true, t->basic = is_basic(handle), t->size = size_of(handle);
    int found = 0;
    if (!t->basic) PMPI(Type_get_attr)(handle, type_keyval, &t->signature, &found);
    if (found) return;
    t->signature = signature_of(handle);
    if (!t->basic) PMPI(Type_set_attr)(handle, type_keyval, (void *)t->signature);
}

HOT const struct type *type_of(struct thread *thread, MPI_Datatype handle) {
    struct type *t = &thread->types[mix(0, (uintptr_t)handle) % CACHED_TYPES];
    bool fresh = t->basic || t->generation == atomic_load_explicit(&types_freed, memory_order_relaxed);
    if (t->handle != handle || !t->known || !fresh) learn_type(t, handle);
    return t;
}

static int copy_no_type(MPI_Datatype type, int keyval, void *extra, void *in, void *copy, int *copied) {
    (void)type, (void)keyval, (void)extra, (void)in, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

void start_types(void) {
    PMPI(Type_create_keyval)(copy_no_type, forget_type, &type_keyval, NULL);
    PMPI(Comm_split)(MPI_COMM_SELF, 0, 0, &quiet_comm);
    PMPI(Comm_set_errhandler)(quiet_comm, MPI_ERRORS_RETURN);
}
