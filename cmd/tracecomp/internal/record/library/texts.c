#include "texts.h"

#include "log.h"
#include "process.h"

enum { LONGEST_TEXT = 1 << 20 };

uint64_t hash_text(const char *text) {
    uint64_t hash = 1;
    while (*text) hash = mix(hash, *text++);
    return hash;
}

bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

const struct text *text_of(const char *chars) {
    static struct table texts;
    size_t length = strlen(chars);
    if (length == 0 || length > LONGEST_TEXT) return NULL;
    uint64_t key = hash_text(chars);
    take_lock();
    struct text *t = find(&texts, key);
    while (t && strcmp(t->chars, chars) != 0) t = (struct text *)find_from(t->entry.next, key);
    if (!t && (t = allocate(1, sizeof *t + length + 1))) {
        t->entry.key = key, t->number = texts.count + 1, t->length = length;
        memcpy(t->chars, chars, length);
        add_last(&texts, &t->entry);
        if (settings.binary) log_text(t);
    }
    drop_lock();
    return t;
}

bool open_draft(struct draft *d) {
    d->file = open_memstream(&d->chars, &d->length);
    if (!d->file) give_up(ENOMEM);
    return d->file;
}

const struct text *close_draft(struct draft *d) {
    const struct text *t = fclose(d->file) == 0 ? text_of(d->chars) : NULL;
    free(d->chars);
    return t;
}

__attribute__((format(printf, 1, 2))) const struct text *printed(const char *format, ...) {
    struct draft d;
    if (!open_draft(&d)) return NULL;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(d.file, format, arguments);
    va_end(arguments);
    return close_draft(&d);
}

// Memos save printing a text again. A key is a hash of all that went into the text.
struct memo {
    struct entry entry;
    const struct text *text;
};

static struct table memos;

inline const struct text *recall(uint64_t key) {
    take_lock();
    struct memo *m = find(&memos, key);
    drop_lock();
    return m ? m->text : NULL;
}

const struct text *remember(uint64_t key, const struct text *text) {
    struct memo *m = text ? allocate(1, sizeof *m) : NULL;
    if (!m) return text;
    m->entry.key = key, m->text = text;
    take_lock();
    add_last(&memos, &m->entry);
    drop_lock();
    return text;
}

inline const struct text *joined(const struct text *a, const struct text *b) {
    if (!a || !b) return a ? a : b;
    uint64_t key = mix(mix('+', (uintptr_t)a), (uintptr_t)b);
    const struct text *both = recall(key);
    return both ? both : remember(key, printed("%s %s", a->chars, b->chars));
}
