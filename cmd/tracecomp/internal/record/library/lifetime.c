#include "lifetime.h"

#include "census.h"
#include "clock.h"
#include "comms.h"
#include "csv.h"
#include "faults.h"
#include "job.h"
#include "leaks.h"
#include "log.h"
#include "meta.h"
#include "output.h"
#include "pmpi.h"
#include "process.h"
#include "rows.h"
#include "samples.h"
#include "sites.h"
#include "stretches.h"
#include "texts.h"
#include "threads.h"
#include "ticker.h"
#include "transfers.h"
#include "types.h"

// The job's pulse. Another node cannot see whether the ranks' processes live, and its file system may have no locks.
// So a thread of rank 0 writes the time into the meta file every second.
static struct ticker pulse;

static void beat(void) { state_seen(time(NULL)); }

static bool start_recording(int64_t entered, void *caller) {
    if (!runs_own_mpi(caller)) {
        dprintf(STDERR_FILENO, "tracecomp: not recording, since the program runs on another MPI than the recorder "
                               "was built for; name the program's compiler with --mpicc\n");
        return false;
    }
    int level;
    PMPI(Comm_rank)(MPI_COMM_WORLD, &own_rank);
    PMPI(Comm_size)(MPI_COMM_WORLD, &world_size);
    PMPI(Query_thread)(&level);
    needs_lock = has_threads = level > MPI_THREAD_FUNNELED;
    read_settings();
    recording = true;

    // All ranks count from one moment, unless a node's clock is so far behind that it has not come yet.
    int64_t monotonic = read_clock(CLOCK_MONOTONIC), calendar = read_clock(CLOCK_REALTIME);
    int64_t began = calendar - (monotonic - entered);
    if (!join_job(&began) || !(settings.binary ? open_log() : open_csv())) return false;
    clock_zero = monotonic - (calendar > began ? calendar - began : 0);
    if (!has_threads) start_counter();
    if (level == MPI_THREAD_MULTIPLE) start_census();
    if (own_rank == 0) start_ticker(&pulse, beat, SECOND);
    start_types();
    start_faults();
    pthread_key_create(&thread_key, end_thread);
    return start_comms();
}

int record_init(struct call *c, void *caller) {
    int64_t entered = read_clock(CLOCK_MONOTONIC);
    int result = forward(c);
    const char *wanted = getenv("TRACECOMP_RECORD");
    if (result != MPI_SUCCESS || folder[0] || !wanted || !wanted[0]) return result;
    snprintf(folder, PATH_MAX, "%s", wanted);
    if (!start_recording(entered, caller)) return result;
    if (!(c->thread = this_thread()) || !(c->name = text_of(c->function->name))) return result;
    c->site = site_of(c->thread, caller);
    start_samples();
    c->start = entered > clock_zero ? entered - clock_zero : 0, c->end = now();
    emit(c, &bare_row, 1);
    return result;
}

int record_finalize(struct call *c) {
    int result = record_blocking(c);
    declare_leaks();
    stop_samples();
    stop_ticker(&pulse);
    take_lock();
    if (settings.binary) seal_all();
    // A log ends with its zero byte. A last '#' tells tracecomp record to clear the comments out of a CSV file.
    close_output(settings.binary || has_comments);
    close_meta();
    recording = false;
    drop_lock();
    return result;
}

int record_abort(struct call *c) {
    c->start = c->end = now();
    emit(c, &bare_row, 1);
    return forward(c);
}
