// The way to the program's MPI.
//
// The recorder links no MPI, because one that it brought along would take the calls of a
// program that loads another. It looks up each function and predefined handle at its first use.

static void *mpi_module;

// A program may hold its own copy of a library's variable, which is then the one in use.
static void *find_variable(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    return address ? address : dlsym(mpi_module, name);
}

static void *find_function(const char *name) { return dlsym(mpi_module, name); }

#define FOUND_ONCE(find, name)                                                 \
    ({                                                                         \
        static void *_Atomic found;                                            \
        void *address = atomic_load_explicit(&found, memory_order_relaxed);    \
        address ? address : (found = find(name));                              \
    })

#define PMPI(stem) ((__typeof__(PMPI_##stem) *)FOUND_ONCE(find_function, "PMPI_" #stem))

// Open MPI's predefined handles are the addresses of its variables.
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)FOUND_ONCE(find_variable, #variable))
#endif

// module_at returns the loaded program or library that holds an address.
static void *module_at(void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

// next_definition also looks among the caller's dependencies, which dlopen may have kept private.
static void *next_definition(const char *name, void *caller) {
    void *next = dlsym(RTLD_NEXT, name);
    void *module = next ? NULL : module_at(caller);
    if (module) next = dlsym(module, name);
    return next || !mpi_module ? next : find_function(name);
}

// runs_own_mpi reports whether the program's MPI has the binary interface that the recorder was built for.
static bool runs_own_mpi(void *caller) {
    void *init = next_definition("PMPI_Init", caller);
    Dl_info info;
    if (!(mpi_module = module_at(init)) || !dladdr(init, &info)) return false;
    if (strstr(basename(info.dli_fname), "mpi_abi")) return STANDARD_ABI;
    if (STANDARD_ABI || !PMPI(Type_size_x)) return false;
#ifdef OPEN_MPI
    return find_function("ompi_mpi_comm_world") != NULL;
#else
    return find_function("ompi_mpi_comm_world") == NULL;
#endif
}
