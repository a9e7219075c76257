#include "ticker.h"

#include "clock.h"

static void *run_ticker(void *given) {
    struct ticker *t = given;
    int64_t next;
    do {
        t->tick();
        next = read_clock(CLOCK_REALTIME) + t->interval;
    } while (sem_timedwait(&t->ends, &(struct timespec){next / SECOND, next % SECOND}) != 0);
    return NULL;
}

void start_ticker(struct ticker *t, void (*tick)(void), int64_t interval) {
    sigset_t all, before;
    sigfillset(&all);
    t->tick = tick, t->interval = interval;
    sem_init(&t->ends, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    t->runs = pthread_create(&t->thread, NULL, run_ticker, t) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void stop_ticker(struct ticker *t) {
    if (!t->runs) return;
    sem_post(&t->ends);
    pthread_join(t->thread, NULL);
}
