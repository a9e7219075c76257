#include "sides.h"

#include "arguments.h"
#include "comms.h"
#include "neighbours.h"
#include "process.h"
#include "types.h"

// Every distinct text stays in memory, here and in whatever reads the trace. So a rank whose counts never
// repeat stops listing them once it has used its part of the job's room. The costs are a reader's bytes.
enum { JOB_ROOM = 256 << 20, LEAST_RANK_ROOM = 1 << 20, TEXT_COST = 1024, CHAR_COST = 4, LONGEST_SIDES = 1000000 };
static atomic_size_t room_used;

// A side is the blocks that a call sends, or those that it receives. One without a key has a single size for all partners.
struct side {
    const char *key;
    struct extent extent;
    int blocks;
    const int *ranks; // in the world, or NULL for the communicator's peers
    bool is_other;
};

struct block {
    int rank;
    int64_t bytes; // ABSENT if MPI will refuse the count or the type
    const struct text *signature;
};

// block_at leaves alone the type of no data, which MPI may ignore.
static inline struct block block_at(const struct call *c, const struct side *s, int i) {
    struct extent e = s->extent;
    struct block b = {.rank = !s->key ? 0 : s->ranks ? s->ranks[i] : world_rank(c->comm, i)};
    int64_t count = b.rank < 0 ? 0 : count_at(c, e, i);
    if (count == 0) return b;
    b.bytes = ABSENT;
    if (count < 0 || (e.types && !c->words[e.types - 1])) return b;
    const struct type *t = type_of(c->thread, e.type ? (MPI_Datatype)c->words[e.type - 1] : ((MPI_Datatype *)c->words[e.types - 1])[i]);
    if (t->known) b.bytes = count * t->size, b.signature = t->signature;
    return b;
}

// find_sides returns how many it has filled in: up to two.
static int find_sides(const struct call *c, struct side *sides) {
    const struct function *f = c->function;
    struct extent other = f->at.other;
    int count = 0, peers = peers_of(c->comm);
    if (f->neighbours) {
        const struct neighbours *n = neighbours_of(c->comm, GET(c, MPI_Comm, comm));
        if (!n || is_in_place(c)) return 0;
        sides[count++] = (struct side){"to", f->at.data, n->targets, n->ranks + n->sources, false};
        sides[count++] = (struct side){"from", other, n->sources, n->ranks, true};
        return count;
    }
    if (f->at.data.counts && f->share == BLOCK_A_MEMBER) // the result is scattered within the rank's own group
        sides[count++] = (struct side){"to", f->at.data, c->comm->size, c->comm->remote_size ? c->comm->members : NULL, false};
    else if (f->at.data.counts) sides[count++] = (struct side){"to", own_extent(c), peers, NULL, false};
    if (other.counts) sides[count++] = (struct side){f->scatters ? "to" : "from", other, peers, NULL, true};
    if (other.count) sides[count++] = (struct side){NULL, other, 1, NULL, true};
    return count;
}

static int compare_blocks(const void *a, const void *b) { return ((const struct block *)a)->rank - ((const struct block *)b)->rank; }

static const char *name_of_type(const struct text *signature) { return signature->chars + strlen("type="); }

static bool continues_range(const struct block *last, const struct block *next) {
    return next->rank == last->rank + 1 && next->bytes == last->bytes && next->signature == last->signature;
}

// print_list joins ranks into ranges, except that a neighbourhood keeps the order of its blocks.
static void print_list(FILE *f, const struct call *c, const struct side *s, struct block *blocks, int count) {
    bool keeps_order = c->function->neighbours;
    if (!keeps_order) qsort(blocks, count, sizeof *blocks, compare_blocks);
    fprintf(f, "%s=%s", s->key, count ? "" : "none");
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (!keeps_order && last + 1 < count && continues_range(&blocks[last], &blocks[last + 1])) last++;
        fprintf(f, "%s%d", first ? "/" : "", blocks[first].rank);
        if (last > first) fprintf(f, "-%d", blocks[last].rank);
        fprintf(f, ":%" PRId64, blocks[first].bytes);
        if (s->extent.types && blocks[first].signature) fprintf(f, ":%s", name_of_type(blocks[first].signature));
    }
}

static void begin_word(FILE *f) {
    if (ftell(f)) fputc(' ', f);
}

static void print_side(FILE *f, const struct call *c, const struct side *s) {
    struct block *blocks = allocate(s->blocks + 1, sizeof *blocks);
    if (!blocks) return;
    const struct text *signature = NULL;
    int count = 0;
    for (int i = 0; i < s->blocks; i++) {
        struct block b = block_at(c, s, i);
        if (b.signature) signature = b.signature;
        if (b.rank >= 0 && (b.bytes > 0 || c->function->neighbours)) blocks[count++] = b;
    }
    if (s->is_other && s->extent.type && signature) {
        begin_word(f);
        fprintf(f, "other_type=%s", name_of_type(signature));
    }
    begin_word(f);
    if (s->key) print_list(f, c, s, blocks, count);
    else fprintf(f, "other_bytes=%" PRId64, blocks[0].bytes);
    free(blocks);
}

// hash_sides returns 0 if MPI will refuse a block.
static inline uint64_t hash_sides(const struct call *c, const struct side *sides, int count, const struct text *arguments) {
    uint64_t key = mix(mix('s', (word)c->function), (word)arguments);
    for (int s = 0; s < count; s++) {
        key = mix(key, sides[s].blocks);
        for (int i = 0; i < sides[s].blocks; i++) {
            struct block b = block_at(c, &sides[s], i);
            if (b.bytes == ABSENT) return 0;
            key = mix(mix(mix(key, b.rank), b.bytes), (word)b.signature);
        }
    }
    return key;
}

// A neighbourhood's lists are short, and the graph's edges come from them, so they always have room.
static bool has_room(const struct call *c) {
    size_t room = JOB_ROOM / world_size;
    return c->function->neighbours || room_used < room || room_used < LEAST_RANK_ROOM;
}

// add_sides returns the arguments as they are if it cannot add the sides.
static const struct text *add_sides(const struct call *c, const struct side *sides, int count, const struct text *arguments) {
    uint64_t key = count ? hash_sides(c, sides, count, arguments) : 0;
    const struct text *known = key ? recall(key) : NULL;
    struct draft d;
    if (known) return known;
    if (!key || !has_room(c) || !open_draft(&d)) return arguments;
    if (arguments) fputs(arguments->chars, d.file);
    for (int s = 0; s < count; s++) print_side(d.file, c, &sides[s]);
    room_used += TEXT_COST + CHAR_COST * ftell(d.file);
    const struct text *all = close_draft(&d);
    return remember(key, all && all->length <= LONGEST_SIDES ? all : arguments);
}

const struct text *with_sides(const struct call *c, const struct text *arguments) {
    struct side sides[2];
    return add_sides(c, sides, find_sides(c, sides), arguments);
}

inline const struct text *origin_text(const struct call *c, const struct row *r) {
    struct side origin = {NULL, c->function->at.other, 1, NULL, true};
    struct block b = block_at(c, &origin, 0);
    return b.bytes == r->bytes && (!b.bytes || b.signature == r->arguments) ? NULL : add_sides(c, &origin, 1, NULL);
}
