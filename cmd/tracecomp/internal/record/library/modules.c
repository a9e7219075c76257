#include "modules.h"

#include "comms.h"
#include "process.h"
#include "table.h"

atomic_uint unloads;

__attribute__((visibility("default"))) int dlclose(void *handle) {
    int (*real)(void *) = dlsym(RTLD_NEXT, "dlclose");
    unloads++; // for a thread that loads the next module before this call returns
    int result = real(handle);
    unloads++; // the module's destructors may have called MPI
    return result;
}

static int linked_modules; // those that were loaded with the program, and so stay

static int count_module(struct dl_phdr_info *info, size_t size, void *count) {
    (void)info, (void)size;
    ++*(int *)count;
    return 0;
}

__attribute__((constructor)) static void count_linked_modules(void) { dl_iterate_phdr(count_module, &linked_modules); }

static struct module *_Atomic modules;
static atomic_uint surveyed_unloads;

// A survey is one walk through the loader's list.
struct survey {
    unsigned number;
    unsigned long long changes; // how many modules the loader had added and removed
    int seen;
};

static void describe_module(struct module *m, const struct dl_phdr_info *info) {
    m->start = UINTPTR_MAX, m->base = info->dlpi_addr;
    for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
        uintptr_t start = m->base + p->p_vaddr;
        if (p->p_type == PT_GNU_EH_FRAME) m->frame_index = (const uint8_t *)start;
        if (p->p_type == PT_LOAD && start < m->start) m->start = start;
        if (p->p_type == PT_LOAD && start + p->p_memsz > m->end) m->end = start + p->p_memsz;
    }
    snprintf(m->name, sizeof m->name, "%s", basename(info->dlpi_name[0] ? info->dlpi_name : program_invocation_name));
    make_plain(m->name);
    m->is_libc = starts_with(m->name, "libc.so") || starts_with(m->name, "libpthread.so") || starts_with(m->name, "ld-linux");
    m->is_mpi = starts_with(m->name, "libmpi");
}

static bool is_same_module(const struct module *a, const struct module *b) {
    return a->start == b->start && a->end == b->end && a->frame_index == b->frame_index && strcmp(a->name, b->name) == 0;
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *state) {
    (void)size;
    struct survey *s = state;
    if (!s->seen && s->changes == info->dlpi_adds + info->dlpi_subs) return 1;
    s->changes = info->dlpi_adds + info->dlpi_subs;
    struct module found = {.next = modules, .is_plugin = s->seen++ >= linked_modules}, *m = modules;
    describe_module(&found, info);
    while (m && !is_same_module(m, &found)) m = m->next;
    if (!m && (m = allocate(1, sizeof *m))) modules = memcpy(m, &found, sizeof found);
    if (m) m->survey = s->number;
    return 0;
}

void survey_modules(void) {
    static pthread_mutex_t surveying = PTHREAD_MUTEX_INITIALIZER;
    static struct survey s;
    pthread_mutex_lock(&surveying);
    unsigned unloads_before = unloads;
    s.number++, s.seen = 0;
    dl_iterate_phdr(visit_module, &s);
    for (struct module *m = modules; s.seen && m; m = m->next) m->is_loaded = m->survey == s.number;
    surveyed_unloads = unloads_before;
    pthread_mutex_unlock(&surveying);
}

const struct module *newest_module(void) { return modules; }

static bool holds_address(const struct module *m, uintptr_t address) { return address >= m->start && address < m->end && m->is_loaded; }

const struct module *module_of(uintptr_t address) {
    enum { HINTS = 256, REGION_BITS = 18 };
    static const struct module *_Atomic hints[HINTS]; // a program may have hundreds of libraries
    const struct module *_Atomic *hint = &hints[(address >> REGION_BITS) % HINTS];
    bool plugins_are_known = surveyed_unloads == unloads;
    const struct module *m = *hint;
    if (!m || !holds_address(m, address)) {
        for (m = modules; m && !holds_address(m, address);) m = m->next;
        *hint = m;
    }
    return m && (plugins_are_known || !m->is_plugin) ? m : NULL;
}

void make_plain(char *name) {
    for (int i = 0; name[i]; i++)
        if (name[i] <= ' ' || name[i] > '~' || strchr(i ? ",\"<" : ",\"<'=+-@", name[i])) name[i] = '_';
}

struct module_file {
    char path[PATH_MAX];
    intmax_t size, modified; // 0 if the file is gone
};

// find_file asks the kernel what is mapped at an address. The loader's path may be relative to a folder that the program has left.
static void find_file(struct module_file *file, uintptr_t address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    char line[PATH_MAX + 128];
    uintptr_t start, end;
    while (fgets(line, sizeof line, maps)) {
        if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &start, &end) != 2 || address < start || address >= end) continue;
        const char *path = strchrnul(line, '/');
        snprintf(file->path, sizeof file->path, "%.*s", (int)strcspn(path, "\n"), path);
        break;
    }
    fclose(maps);
    struct stat about;
    if (stat(file->path, &about) == 0) file->size = about.st_size, file->modified = about.st_mtime;
}

// note_module is done by whichever rank needs the module first.
static void note_module(const struct text *name, const struct module_file *file) {
    char note[32], text[LONGEST_MODULE_NAME + PATH_MAX + 64];
    snprintf(note, sizeof note, ".module-%016" PRIx64, mix(hash_text(file->path), hash_text(name->chars)));
    snprintf(text, sizeof text, "%s %jd %jd %s\n", name->chars, file->size, file->modified, file->path);
    int error = create_in_folder(note, text);
    if (error && error != EEXIST) give_up(error);
}

const struct text *name_module(const struct module *m) {
    uint64_t place_key = mix(mix('m', (uintptr_t)m), m->is_plugin ? unloads + 1 : 0);
    const struct text *name = recall(place_key);
    if (name) return name;

    struct module_file file = {0};
    find_file(&file, m->start);
    uint64_t file_key = mix(mix(hash_text(file.path), file.size), file.modified);
    static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&naming);
    if (!(name = recall(file_key))) {
        int number = next_count(hash_text(m->name));
        name = remember(file_key, number > 1 ? printed("%s~%d", m->name, number) : text_of(m->name));
        if (name) note_module(name, &file);
    }
    pthread_mutex_unlock(&naming);
    return remember(place_key, name);
}
