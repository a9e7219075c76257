// The start and end of a recording.

// runs_own_mpi tells apart the two families of ABI, by a call that is the same in both.
static bool runs_own_mpi(void) {
    static char version[1 << 16];
    int length;
    PMPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
    return !strstr(version, "MPICH") && !strstr(version, "Intel(R) MPI");
#else
    return !strstr(version, "Open MPI");
#endif
}

static bool start_recording(int64_t entered) {
    if (!runs_own_mpi()) {
        dprintf(STDERR_FILENO, "tracecomp: not recording, since the program runs on another MPI than the recorder "
                               "was built for; name the program's compiler with --mpicc\n");
        return false;
    }
    MPI_Comm parent;
    int level;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) return false; // a spawned job has ranks of the same numbers
    PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    PMPI_Query_thread(&level);
    has_thread_column = level > MPI_THREAD_FUNNELED;
    recording = true;
    if (!open_output(has_thread_column ? COLUMNS("thread,") : COLUMNS(""))) return false;

    // All ranks count from one moment, unless a node's clock is so far behind that it has not come yet.
    int64_t monotonic = read_clock(CLOCK_MONOTONIC), calendar = read_clock(CLOCK_REALTIME);
    int64_t age = calendar - join_manifest(calendar - (monotonic - entered));
    clock_zero = monotonic - (age > 0 ? age : 0);
    pthread_key_create(&thread_key, end_thread);
    return start_comms();
}

static int record_init(struct call *c, void *caller) {
    int64_t entered = read_clock(CLOCK_MONOTONIC);
    int result = forward(c);
    const char *wanted = getenv("TRACECOMP_RECORD");
    if (result != MPI_SUCCESS || folder || !wanted || !(folder = strdup(wanted)) || !start_recording(entered)) return result;
    if (!(c->thread = this_thread()) || !(c->site = site_of(c->thread, caller))) return result;
    c->start = entered > clock_zero ? entered - clock_zero : 0, c->end = now();
    emit(c, &bare_row, 1);
    return result;
}

static int record_finalize(struct call *c) {
    PMPI_Group_free(&world_group);
    int result = record_blocking(c);
    pthread_mutex_lock(&lock);
    close_output();
    pthread_mutex_unlock(&lock);
    return result;
}

static int record_abort(struct call *c) {
    c->start = c->end = now();
    emit(c, &bare_row, 1);
    return forward(c);
}
