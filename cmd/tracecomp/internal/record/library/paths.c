#include "paths.h"

#include "meta.h"
#include "process.h"

// without_prefix drops the "lustre:" or the like by which a program chooses a driver, unless the file has that name.
static const char *without_prefix(const char *path) {
    const char *end = path + strcspn(path, ":/");
    return *end == ':' && access(path, F_OK) != 0 ? end + 1 : path;
}

// below_work_folder returns the part of an absolute path that counts from the work folder, or NULL.
// It compares folders and not their names, since links give a folder several.
static const char *below_work_folder(char *path) {
    struct stat work, prefix;
    const char *rest = NULL;
    if (stat(settings.work_folder, &work) != 0) return NULL;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (stat(path, &prefix) == 0 && prefix.st_dev == work.st_dev && prefix.st_ino == work.st_ino) rest = slash + 1;
        *slash = '/';
    }
    return rest && !strstr(rest - 1, "/../") ? rest : NULL;
}

void print_path(FILE *f, const char *given) {
    char here[PATH_MAX] = "", spelled[2 * PATH_MAX], real[2 * PATH_MAX];
    given = without_prefix(given);
    if (given[0] != '/' && !getcwd(here, sizeof here)) here[0] = 0;
    snprintf(spelled, sizeof spelled, "%s%s%s", here, given[0] == '/' ? "" : "/", given);
    const char *path = below_work_folder(spelled);
    if (!path) {
        // The file itself may be gone already, under MPI_MODE_DELETE_ON_CLOSE.
        char *name = strrchr(spelled, '/');
        *name = 0;
        bool found = realpath(spelled, real);
        *name = '/';
        if (found) snprintf(real + strlen(real), PATH_MAX, "%s", name);
        path = found ? below_work_folder(real) : spelled;
    }
    print_string(f, "path", path ? path : real);
}
