#include "clock.h"

#include "process.h"

int64_t clock_zero;

struct counter counter;

int64_t read_clock(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (int64_t)t.tv_sec * SECOND + t.tv_nsec;
}

static inline uint64_t read_counter(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

// take_anchor fails if the thread was interrupted between the readings.
static bool take_anchor(struct anchor *a) {
    const uint64_t most_ticks = 400;
    uint64_t before = read_counter();
    a->time = read_clock(CLOCK_MONOTONIC);
    uint64_t taken = read_counter() - before;
    a->ticks = before + taken / 2;
    return taken < most_ticks;
}

void start_counter(void) {
    char source[8];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
    bool trusted = strcmp(source, "tsc\n") == 0 && read_counter();
    for (int try = 0; trusted && !counter.in_use && try < 10; try++) counter.in_use = take_anchor(&counter.first);
}

// renew_anchor returns the time. The rate reaches a hundredth of the stretch
// that it was measured over, and at most 0.1 ms, so it is wrong by a few nanoseconds.
static int64_t renew_anchor(void) {
    const int64_t farthest = SECOND / 10000;
    bool good = take_anchor(&counter.last);
    int64_t time = counter.last.time - counter.first.time, ticks = counter.last.ticks - counter.first.ticks;
    counter.reach = 0;
    if (good && time > 0 && ticks > 0) {
        double rate = (double)time / ticks;
        counter.rate = rate * 0x1p32;
        counter.reach = (time / 100 < farthest ? time / 100 : farthest) / rate;
    }
    return counter.last.time;
}

HOT int64_t now(void) {
    if (!counter.in_use) return read_clock(CLOCK_MONOTONIC) - clock_zero;
    uint64_t ticks = read_counter() - counter.last.ticks;
    int64_t time = ticks < counter.reach ? counter.last.time + (int64_t)(ticks * counter.rate >> 32) : renew_anchor();
    if (time > counter.latest) counter.latest = time;
    return counter.latest - clock_zero;
}
