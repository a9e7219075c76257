#include "objects.h"

#include "meta.h"
#include "paths.h"
#include "process.h"
#include "table.h"
#include "texts.h"

struct object {
    struct entry entry;
    struct comm *comm;
};

static struct table objects;

inline uint64_t window_key(MPI_Win handle) { return 2 * (uintptr_t)handle; }
inline uint64_t file_key(MPI_File handle) { return 2 * (uintptr_t)handle + 1; }

struct comm *keep_object(uint64_t key, struct comm *c) {
    struct object *o = c ? allocate(1, sizeof *o) : NULL;
    if (!o) return NULL;
    o->entry.key = key, o->comm = c;
    take_lock();
    add_last(&objects, &o->entry);
    drop_lock();
    return c;
}

struct comm *find_object(uint64_t key) {
    take_lock();
    struct object *o = find(&objects, key);
    struct comm *c = o ? retain(o->comm) : NULL;
    drop_lock();
    return c;
}

void forget_object(uint64_t key) {
    take_lock();
    struct object *o = find(&objects, key);
    if (o) remove_entry(&objects, &o->entry);
    drop_lock();
    if (o) release(o->comm);
    free(o);
}

static struct comm *derive(const struct comm *parent, const char *sort, int number) {
    int members = parent->size + parent->remote_size;
    struct comm *c = allocate(1, sizeof *c + members * sizeof(int));
    if (!c) return NULL;
    c->references = 1;
    c->rank = parent->rank, c->size = parent->size, c->remote_size = parent->remote_size;
    c->lowest = parent->lowest, c->foreign = parent->foreign;
    for (int i = 0; i < members; i++) c->members[i] = parent == world ? i : parent->members[i];
    christen_child(c, parent, sort, number);
    return c;
}

static struct comm *declare_object(struct comm *c, const struct comm *parent, const char *object, const char *path) {
    struct draft entry;
    if (!c || !begin_entry(&entry, c, parent)) return c;
    if (object) print_string(entry.file, "object", object);
    if (path) print_path(entry.file, path);
    declare(&entry);
    return c;
}

struct comm *adopt_window(MPI_Win handle, struct comm *parent) {
    if (!parent) return NULL;
    forget_object(window_key(handle)); // one that was freed behind the recorder's back
    return keep_object(window_key(handle), declare_object(derive(parent, "win", ++parent->windows), parent, "window", NULL));
}

struct comm *adopt_file(MPI_File handle, struct comm *parent, const char *path) {
    if (!parent) return NULL;
    forget_object(file_key(handle));
    return keep_object(file_key(handle), declare_object(derive(parent, "file", ++parent->files), parent, "file", path));
}

struct comm *persistent_context(struct comm *parent) {
    return declare_object(derive(parent, "init", ++parent->persistent_collectives), parent, NULL, NULL);
}

struct comm *partitioned_context(struct comm *parent, bool sends, int peer, int tag) {
    return derive(parent, "part", next_count(mix(mix(mix(hash_text(parent->name), sends), peer), tag)));
}
