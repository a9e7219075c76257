// Communicators: their world ranks, and names that agree across ranks.
//
// Every member works out the name alone, so the recorder sends no message.
// "world.2-5" is the second communicator made from world, and of those that
// the call made, the one whose lowest member is 5.

enum { LONGEST_NAME = 48 };

struct comm {
    atomic_int references; // the attribute's, and those of calls and requests
    int rank, size, remote_size, lowest, children;
    bool foreign; // some members belong to another job
    char name[LONGEST_NAME + 32];
    int members[]; // then the remote ones
};

static struct comm *world;
static MPI_Group world_group;
static int comm_keyval;

static struct comm *retain(struct comm *c) {
    if (c && c != world) c->references++;
    return c;
}

static void release(struct comm *c) {
    if (c && c != world && --c->references == 0) free(c);
}

static int forget_comm(MPI_Comm handle, int keyval, void *c, void *extra) {
    (void)handle, (void)keyval, (void)extra;
    release(c);
    return MPI_SUCCESS;
}

// peers_of counts the ranks that a call on the communicator can name.
static int peers_of(const struct comm *c) { return c->remote_size ? c->remote_size : c->size; }

static void translate_group(int (*group_of)(MPI_Comm, MPI_Group *), MPI_Comm handle, int size, int *members) {
    MPI_Group group;
    int *ranks = allocate(size, sizeof *ranks);
    if (!ranks) return;
    for (int i = 0; i < size; i++) ranks[i] = i;
    group_of(handle, &group);
    PMPI_Group_translate_ranks(group, size, ranks, world_group, members);
    PMPI_Group_free(&group);
    free(ranks);
}

// inspect returns a communicator that is still to be named.
static struct comm *inspect(MPI_Comm handle) {
    int size, inter, remote_size = 0;
    PMPI_Comm_size(handle, &size);
    PMPI_Comm_test_inter(handle, &inter);
    if (inter) PMPI_Comm_remote_size(handle, &remote_size);
    struct comm *c = allocate(1, sizeof *c + (size + remote_size) * sizeof(int));
    if (!c) return NULL;
    c->references = 1;
    c->size = size, c->remote_size = remote_size, c->lowest = own_rank;
    PMPI_Comm_rank(handle, &c->rank);
    translate_group(PMPI_Comm_group, handle, size, c->members);
    if (inter) translate_group(PMPI_Comm_remote_group, handle, remote_size, c->members + size);
    for (int i = 0; i < size + remote_size; i++) {
        if (c->members[i] == MPI_UNDEFINED) c->foreign = true;
        else if (c->members[i] < c->lowest) c->lowest = c->members[i];
    }
    PMPI_Comm_set_attr(handle, comm_keyval, c);
    return c;
}

static uint64_t hash_text(const char *text) {
    uint64_t hash = 1;
    while (*text) hash = mix(hash, *text++);
    return hash;
}

// hash_members is the same from both sides of an intercommunicator.
static uint64_t hash_members(const struct comm *c) {
    uint64_t sides[2] = {1, 1};
    for (int i = 0; i < c->size + c->remote_size; i++) sides[i >= c->size] = mix(sides[i >= c->size], c->members[i]);
    return sides[0] + sides[1];
}

__attribute__((format(printf, 2, 3))) static void christen(struct comm *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(c->name, sizeof c->name, format, arguments);
    va_end(arguments);
    if (length > LONGEST_NAME) snprintf(c->name, sizeof c->name, "deep-%016" PRIx64, hash_text(c->name));
    if (c->lowest == own_rank && !c->foreign) declare_comm(c->name, c->members, c->size, c->members + c->size, c->remote_size);
}

// adopt_child names the result of a call that all members of the parent make, and so count alike.
static void adopt_child(MPI_Comm handle, const struct comm *parent, int number) {
    struct comm *c = handle == MPI_COMM_NULL || !parent ? NULL : inspect(handle);
    if (!c) return;
    bool whole = c->size + c->remote_size == parent->size + parent->remote_size && strcmp(parent->name, "self") != 0;
    if (whole) christen(c, "%s.%d", parent->name, number);
    else christen(c, "%s.%d-%d", parent->name, number, c->lowest);
}

// adopt_group names a communicator that only its members make, by counting those of the same members and label.
static void adopt_group(MPI_Comm handle, uint64_t label) {
    static struct table tallies;
    struct comm *c = handle == MPI_COMM_NULL ? NULL : inspect(handle);
    if (!c) return;
    uint64_t key = mix(hash_members(c), label);
    pthread_mutex_lock(&lock);
    struct { struct entry entry; int count; } *tally = find(&tallies, key);
    if (!tally && (tally = allocate(1, sizeof *tally))) {
        tally->entry.key = key;
        add_last(&tallies, &tally->entry);
    }
    int number = tally ? ++tally->count : 0;
    pthread_mutex_unlock(&lock);
    christen(c, "group-%016" PRIx64 ".%d", key, number);
}

static struct comm *comm_of(MPI_Comm handle) {
    if (handle == MPI_COMM_WORLD) return world;
    struct comm *c;
    int found = 0;
    if (handle == MPI_COMM_NULL || PMPI_Comm_get_attr(handle, comm_keyval, &c, &found) != MPI_SUCCESS) return NULL;
    if (found) return c;
    // It was made behind the recorder's back, so only its members tell it from others.
    static pthread_mutex_t first_use = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_use);
    PMPI_Comm_get_attr(handle, comm_keyval, &c, &found);
    if (!found && (c = inspect(handle))) christen(c, "unseen-%016" PRIx64, hash_members(c));
    pthread_mutex_unlock(&first_use);
    return c;
}

static bool start_comms(void) {
    PMPI_Comm_group(MPI_COMM_WORLD, &world_group);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_comm, &comm_keyval, NULL);
    struct comm *self = inspect(MPI_COMM_SELF);
    if (!self || !(world = allocate(1, sizeof *world))) return false;
    strcpy(self->name, "self");
    strcpy(world->name, "world");
    world->rank = own_rank, world->size = world_size;
    return true;
}
