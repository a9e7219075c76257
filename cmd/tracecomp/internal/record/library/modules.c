#include "modules.h"

#include "comms.h"
#include "objects.h"
#include "process.h"
#include "table.h"

enum { LONGEST_MODULE_NAME = 168 };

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

bool is_plugin(const struct link_map *module) {
    int before = 0;
    while (before < linked_modules && (module = module->l_prev)) before++;
    return before == linked_modules;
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
static void find_file(struct module_file *file, const void *address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    char line[PATH_MAX + 128];
    uintptr_t start, end;
    while (fgets(line, sizeof line, maps)) {
        if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &start, &end) != 2 || (uintptr_t)address < start || (uintptr_t)address >= end) continue;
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

const struct text *name_module(const struct link_map *module, const Dl_info *info, const void *address) {
    uint64_t place_key = mix(mix('m', (uintptr_t)info->dli_fbase), is_plugin(module) ? unloads + 1 : 0);
    const struct text *name = recall(place_key);
    if (name) return name;

    struct module_file file = {0};
    char plain[LONGEST_MODULE_NAME + 1];
    find_file(&file, address);
    snprintf(plain, sizeof plain, "%s", basename(info->dli_fname));
    make_plain(plain);
    uint64_t file_key = mix(mix(hash_text(file.path), file.size), file.modified);
    static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&naming);
    if (!(name = recall(file_key))) {
        int number = next_count(hash_text(plain));
        name = remember(file_key, number > 1 ? printed("%s~%d", plain, number) : text_of(plain));
        if (name) note_module(name, &file);
    }
    pthread_mutex_unlock(&naming);
    return remember(place_key, name);
}
