#include "tree.h"

#include "meta.h"
#include "modules.h"
#include "process.h"

static struct table planted;
static pthread_mutex_t planting = PTHREAD_MUTEX_INITIALIZER;

// A branch is the stacks that one call adds to the tree.
struct branch {
    struct draft lines;
    uint64_t hash; // of the last stack, new or not
    int depth;
    bool is_whole;
    int *room;
};

// begin_line starts the line of a new stack, whose frame is still to come.
static bool begin_line(struct branch *b, uint64_t hash) {
    struct entry *e = *b->room > 0 ? allocate(1, sizeof *e) : NULL;
    if (!e) return false;
    if (b->lines.file) fputs("}\n", b->lines.file);
    else if (!open_draft(&b->lines)) return free(e), false;
    e->key = hash, *b->room -= b->depth + 1;
    add_last(&planted, e);
    fprintf(b->lines.file, "{\"stack\":\"%016" PRIx64 "\",", hash);
    if (b->depth) fprintf(b->lines.file, "\"caller\":\"%016" PRIx64 "\",", b->hash);
    else if (b->is_whole) fputs("\"root\":true,", b->lines.file);
    return true;
}

static bool grow_branch(struct branch *b, struct frame f) {
    const struct module *m = f.script ? NULL : module_of(f.address);
    const struct text *module = m ? name_module(m) : NULL;
    if (!f.script && !module) return false;
    uint64_t offset = m ? f.address - m->base : 0;
    uint64_t hash = mix(mix(b->hash, module ? module->entry.key : hash_text(f.script)), offset);
    if (!find(&planted, hash)) {
        if (!begin_line(b, hash)) return false;
        if (f.script) fputs(f.script, b->lines.file);
        else fprintf(b->lines.file, "\"offset\":%" PRIu64, offset), print_string(b->lines.file, "module", module->chars);
    }
    b->hash = hash, b->depth++;
    return true;
}

uint64_t plant_stack(const struct frame *frames, int depth, bool is_whole, int *room) {
    struct branch b = {.hash = is_whole, .is_whole = is_whole, .room = room};
    pthread_mutex_lock(&planting);
    while (b.depth < depth && grow_branch(&b, frames[depth - 1 - b.depth])) {
    }
    if (b.lines.file) declare(&b.lines);
    pthread_mutex_unlock(&planting);
    return depth && b.depth == depth ? b.hash : 0;
}
