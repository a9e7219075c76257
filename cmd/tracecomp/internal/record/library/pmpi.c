#include "pmpi.h"

static void *mpi_module;

void *find_variable(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    return address ? address : dlsym(mpi_module, name);
}

void *find_function(const char *name) { return dlsym(mpi_module, name); }

// module_at returns the loaded program or library that holds an address.
static void *module_at(void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *next_definition(const char *name, void *caller) {
    void *next = dlsym(RTLD_NEXT, name);
    void *module = next ? NULL : module_at(caller);
    if (module) next = dlsym(module, name);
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
