#include "comms.h"

#include "meta.h"
#include "pmpi.h"
#include "process.h"
#include "table.h"

struct comm *world;
static MPI_Group world_group; // it stays, since callbacks may need it within MPI_Finalize
static int comm_keyval;

inline struct comm *retain(struct comm *c) {
    if (c && c != world) c->references++;
    return c;
}

inline void release(struct comm *c) {
    if (!c || c == world || --c->references > 0) return;
    free(c->neighbours);
    free(c);
}

static int forget_comm(MPI_Comm handle, int keyval, void *c, void *extra) {
    (void)handle, (void)keyval, (void)extra;
    release(c);
    return MPI_SUCCESS;
}

int peers_of(const struct comm *c) { return c->remote_size ? c->remote_size : c->size; }

void translate_group(MPI_Group group, int size, int *members) {
    int *ranks = allocate(size, sizeof *ranks);
    if (!ranks) return;
    for (int i = 0; i < size; i++) ranks[i] = i;
    PMPI(Group_translate_ranks)(group, size, ranks, world_group, members);
    free(ranks);
}

static void list_members(int (*group_of)(MPI_Comm, MPI_Group *), MPI_Comm handle, int size, int *members) {
    MPI_Group group;
    group_of(handle, &group);
    translate_group(group, size, members);
    PMPI(Group_free)(&group);
}

inline int world_rank(const struct comm *c, int rank) {
    if (rank == MPI_PROC_NULL) return NOBODY;
    if (rank == MPI_ANY_SOURCE) return ANY;
    if (!c || c->foreign || rank < 0 || rank >= peers_of(c)) return ABSENT;
    return c == world ? rank : c->members[(c->remote_size ? c->size : 0) + rank];
}

// inspect returns a communicator that is still to be named.
static struct comm *inspect(MPI_Comm handle) {
    int size, inter, remote_size = 0;
    PMPI(Comm_size)(handle, &size);
    PMPI(Comm_test_inter)(handle, &inter);
    if (inter) PMPI(Comm_remote_size)(handle, &remote_size);
    struct comm *c = allocate(1, sizeof *c + (size + remote_size) * sizeof(int));
    if (!c) return NULL;
    c->references = 1;
    c->size = size, c->remote_size = remote_size, c->lowest = own_rank;
    PMPI(Comm_rank)(handle, &c->rank);
    list_members(PMPI(Comm_group), handle, size, c->members);
    if (inter) list_members(PMPI(Comm_remote_group), handle, remote_size, c->members + size);
    for (int i = 0; i < size + remote_size; i++) {
        if (c->members[i] == MPI_UNDEFINED) c->foreign = true;
        else if (c->members[i] < c->lowest) c->lowest = c->members[i];
    }
    PMPI(Comm_set_attr)(handle, comm_keyval, c);
    return c;
}

// hash_members is the same from both sides of an intercommunicator.
static uint64_t hash_members(const struct comm *c) {
    // A seed that could be a rank would cancel that rank out.
    uint64_t sides[2] = {UINT64_MAX, UINT64_MAX};
    for (int i = 0; i < c->size + c->remote_size; i++) sides[i >= c->size] = mix(sides[i >= c->size], c->members[i]);
    return sides[0] + sides[1];
}

__attribute__((format(printf, 2, 3))) static void christen(struct comm *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(c->name, sizeof c->name, format, arguments);
    va_end(arguments);
    if (length > LONGEST_NAME) snprintf(c->name, sizeof c->name, "deep-%016" PRIx64, hash_text(c->name));
    c->text = text_of(c->name);
}

bool begin_entry(struct draft *entry, const struct comm *c, const struct comm *parent) {
    if (c->lowest != own_rank || c->foreign || !open_draft(entry)) return false;
    fprintf(entry->file, "{\"name\":\"%s\"", c->name);
    print_numbers(entry->file, "members", c->members, c->size);
    if (c->remote_size) print_numbers(entry->file, "remote", c->members + c->size, c->remote_size);
    if (parent) print_string(entry->file, "parent", parent->name);
    return true;
}

static void print_grid(FILE *f, MPI_Comm handle) {
    enum { MOST_DIMENSIONS = 32 };
    int topology, count = 0, dims[MOST_DIMENSIONS], periodic[MOST_DIMENSIONS], coordinates[MOST_DIMENSIONS];
    PMPI(Topo_test)(handle, &topology);
    if (topology == MPI_CART) PMPI(Cartdim_get)(handle, &count);
    if (count < 1 || count > MOST_DIMENSIONS) return;
    PMPI(Cart_get)(handle, count, dims, periodic, coordinates);
    print_numbers(f, "dims", dims, count);
    for (int i = 0; i < count; i++) fprintf(f, "%s%s", i ? "," : ",\"periodic\":[", periodic[i] ? "true" : "false");
    fputc(']', f);
}

static struct comm *declare_comm(struct comm *c, MPI_Comm handle, const struct comm *parent) {
    struct draft entry;
    if (!begin_entry(&entry, c, parent)) return c;
    if (!c->remote_size) print_grid(entry.file, handle);
    declare(&entry);
    return c;
}

void christen_child(struct comm *c, const struct comm *parent, const char *sort, int number) {
    bool whole = c->size + c->remote_size == parent->size + parent->remote_size && strcmp(parent->name, "self") != 0;
    if (whole) christen(c, "%s.%s%d", parent->name, sort, number);
    else christen(c, "%s.%s%d-%d", parent->name, sort, number, c->lowest);
}

struct comm *adopt_child(MPI_Comm handle, const struct comm *parent, int number) {
    struct comm *c = handle == MPI_COMM_NULL || !parent ? NULL : inspect(handle);
    if (!c) return NULL;
    christen_child(c, parent, "", number);
    return declare_comm(c, handle, parent);
}

int next_count(uint64_t key) {
    static struct table tallies;
    take_lock();
    struct {
        struct entry entry;
        int count;
    } *tally = find(&tallies, key);
    if (!tally && (tally = allocate(1, sizeof *tally))) {
        tally->entry.key = key;
        add_last(&tallies, &tally->entry);
    }
    int number = tally ? ++tally->count : 0;
    drop_lock();
    return number;
}

struct comm *adopt_group(MPI_Comm handle, const struct comm *parent, uint64_t label) {
    struct comm *c = handle == MPI_COMM_NULL ? NULL : inspect(handle);
    if (!c) return NULL;
    uint64_t key = mix(hash_members(c), label);
    christen(c, "group-%016" PRIx64 ".%d", key, next_count(key));
    return declare_comm(c, handle, parent);
}

inline struct comm *comm_of(MPI_Comm handle) {
    if (handle == MPI_COMM_WORLD) return world;
    struct comm *c;
    int found = 0;
    if (!handle || handle == MPI_COMM_NULL || PMPI(Comm_get_attr)(handle, comm_keyval, &c, &found) != MPI_SUCCESS) return NULL;
    if (found) return c;
    // It was made behind the recorder's back, so only its members tell it from others.
    static pthread_mutex_t first_use = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_use);
    PMPI(Comm_get_attr)(handle, comm_keyval, &c, &found);
    if (!found && (c = inspect(handle))) {
        christen(c, "unseen-%016" PRIx64, hash_members(c));
        declare_comm(c, handle, NULL);
    }
    pthread_mutex_unlock(&first_use);
    return c;
}

static int copy_no_comm(MPI_Comm handle, int keyval, void *extra, void *in, void *copy, int *copied) {
    (void)handle, (void)keyval, (void)extra, (void)in, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

bool start_comms(void) {
    PMPI(Comm_group)(MPI_COMM_WORLD, &world_group);
    PMPI(Comm_create_keyval)(copy_no_comm, forget_comm, &comm_keyval, NULL);
    struct comm *self = inspect(MPI_COMM_SELF);
    if (!self || !(world = allocate(1, sizeof *world))) return false;
    christen(self, "self");
    christen(world, "world");
    world->rank = own_rank, world->size = world_size;
    return true;
}
