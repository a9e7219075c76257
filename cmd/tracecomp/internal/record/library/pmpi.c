#include "pmpi.h"

static void *mpi_module;

void *find_variable(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    return address ? address : dlsym(mpi_module, name);
}

void *find_function(const char *name) { return dlsym(mpi_module, name); }

void *module_at(void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *next_definition(const char *name, void *caller) {
    void *next = dlsym(RTLD_NEXT, name);
    // The caller seems to be the recorder if the MPI ends a call in a jump.
    void *module = next || is_in_recorder(caller) ? NULL : module_at(caller);
    if (module) next = dlsym(module, name);
    if (next && module && !mpi_module) mpi_module = module; // which leads to the MPI, until that is known
    return next || !mpi_module ? next : find_function(name);
}

bool runs_own_mpi(void *caller) {
    void *init = next_definition("PMPI_Init", caller);
    Dl_info info;
    if (!(mpi_module = module_at(init)) || !dladdr(init, &info)) return false;
    if (strstr(basename(info.dli_fname), "mpi_abi")) return standard_abi;
    if (standard_abi || !PMPI(Type_size_x)) return false;
#ifdef OPEN_MPI
    return find_function("ompi_mpi_comm_world") != NULL;
#else
    return find_function("ompi_mpi_comm_world") == NULL;
#endif
}

bool is_in_mpi(const void *address) {
    Dl_info info, mpi;
    if (!dladdr(address, &info) || !dladdr(FOUND_ONCE(find_function, "PMPI_Init"), &mpi)) return false;
    return info.dli_fbase == mpi.dli_fbase || strncmp(basename(info.dli_fname), "libmpi", strlen("libmpi")) == 0;
}

bool is_in_recorder(const void *address) {
    extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}
