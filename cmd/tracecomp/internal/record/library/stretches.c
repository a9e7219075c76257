// The log's checksums. A log is a row of stretches, each of which starts with a header.
// A stretch is sealed, by filling in its header, once it is over and no thread may change a record in it.
// All here needs the lock.

enum { STRETCH_SIZE = 4096 }; // after which the next call's result starts a new one
enum { OPEN_HEADER = 0x08, SEALED_HEADER = 0xf0, HEADER_SIZE = 1 + 4 + 8 };

struct stretch {
    struct span span; // from its header on
    struct stretch *next;
};

static off_t stretch_start;     // of the one that is being written
static struct stretch *waiting; // those that are over, and not yet sealed

// checksum takes a word at a time, which makes it as quick as a CRC in hardware. Each step can be undone, so no changed word goes unseen.
static uint64_t checksum(const char *bytes, size_t length, off_t offset) {
    uint64_t sum = mix(mix(0, offset), length), word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum = mix(sum, le64toh(word));
    }
    word = 0;
    memcpy(&word, bytes, length);
    return mix(sum, le64toh(word));
}

static void fill_header(char *header, struct span s) {
    size_t length = s.end - s.start - HEADER_SIZE;
    uint32_t length_bytes = htole32(length);
    uint64_t sum_bytes = htole64(checksum(header + HEADER_SIZE, length, s.start));
    memcpy(mempcpy(header + 1, &length_bytes, sizeof length_bytes), &sum_bytes, sizeof sum_bytes);
    store(header, (char)SEALED_HEADER);
}

static void seal(struct span s) {
    char *header = borrow(s);
    if (!header) return;
    fill_header(header, s);
    give_back(s, header);
}

static bool starts_in(struct span part, struct span s) { return part.start > s.start && part.start < s.end; }

// may_change reports whether a stretch says that a thread is blocked, or counts its polls.
static bool may_change(struct span s) {
    for (const struct thread *t = threads; t; t = t->next) {
        if (starts_in(t->announced, s)) return true;
        for (int i = 0; i < t->open_polls; i++)
            if (starts_in(t->polls[i].tally, s)) return true;
    }
    return false;
}

static void seal_waiting(bool is_end) {
    for (struct stretch **link = &waiting, *s; (s = *link);) {
        if (!is_end && may_change(s->span)) {
            link = &s->next;
            continue;
        }
        seal(s->span);
        *link = s->next;
        free(s);
    }
}

static void begin_stretch(char *header) {
    stretch_start = out.tail;
    memset(header + 1, 0, HEADER_SIZE); // and the byte that ends the log
    store(header, OPEN_HEADER);
    out.tail += HEADER_SIZE;
}

__attribute__((noinline)) static void next_stretch(void) {
    char *header = room(HEADER_SIZE + 1);
    struct stretch *over = header ? allocate(1, sizeof *over) : NULL;
    if (!over) return;
    *over = (struct stretch){{stretch_start, out.tail}, waiting};
    waiting = over;
    begin_stretch(header);
    seal_waiting(false);
}

// seal_all ends the log. The last stretch includes the zero byte.
static void seal_all(void) {
    seal_waiting(true);
    seal((struct span){stretch_start, out.tail + 1});
}
