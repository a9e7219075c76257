#include "stretches.h"

#include "call.h"
#include "process.h"
#include "table.h"
#include "threads.h"

struct stretch {
    struct span span; // from its header on
    struct stretch *next;
};

off_t stretch_start;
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

void fill_header(char *header, struct span s) {
    size_t length = s.end - s.start - HEADER_SIZE;
    uint32_t length_bytes = htole32(length);
    uint64_t sum_bytes = htole64(checksum(header + HEADER_SIZE, length, s.start));
    memcpy(mempcpy(header + 1, &length_bytes, sizeof length_bytes), &sum_bytes, sizeof sum_bytes);
    store(header, (char)SEALED_HEADER);
}

void seal(struct span s) {
    char *header = borrow(s);
    if (!header) return;
    fill_header(header, s);
    give_back(s, header);
}

struct span unseal(off_t start) {
    struct span place = {start, start + HEADER_SIZE}, stretch = {0};
    char *header = borrow(place);
    if (!header) return stretch;
    if (*header == (char)SEALED_HEADER) {
        uint32_t length;
        memcpy(&length, header + 1, sizeof length);
        stretch = (struct span){start, place.end + le32toh(length)};
        store(header, OPEN_HEADER);
    }
    give_back(place, header);
    return stretch;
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

void begin_stretch(char *header) {
    stretch_start = out.tail;
    memset(header + 1, 0, HEADER_SIZE); // and the byte that ends the log
    store(header, OPEN_HEADER);
    out.tail += HEADER_SIZE;
}

__attribute__((noinline)) void next_stretch(void) {
    char *header = room(HEADER_SIZE + 1);
    struct stretch *over = header ? allocate(1, sizeof *over) : NULL;
    if (!over) return;
    *over = (struct stretch){{stretch_start, out.tail}, waiting};
    waiting = over;
    begin_stretch(header);
    seal_waiting(false);
}

void seal_all(void) {
    seal_waiting(true);
    seal((struct span){stretch_start, out.tail + 1});
}
