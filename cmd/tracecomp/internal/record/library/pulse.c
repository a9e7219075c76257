#include "pulse.h"

#include "meta.h"

static bool pulse_runs;
static pthread_t pulse_thread;
static sem_t pulse_ends;

static void *beat(void *unused) {
    struct timespec next;
    do {
        clock_gettime(CLOCK_REALTIME, &next);
        state_seen(next.tv_sec++);
    } while (sem_timedwait(&pulse_ends, &next) != 0);
    return unused;
}

// start_pulse leaves all signals to the program's threads.
void start_pulse(void) {
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&pulse_ends, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pulse_runs = pthread_create(&pulse_thread, NULL, beat, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void stop_pulse(void) {
    if (!pulse_runs) return;
    sem_post(&pulse_ends);
    pthread_join(pulse_thread, NULL);
}
