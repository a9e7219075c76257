#include "samples.h"

#include "clock.h"
#include "meta.h"
#include "modules.h"
#include "process.h"
#include "threads.h"
#include "ticker.h"
#include "tree.h"

// The signal is one that is ignored by default, so it cannot end a program that resets its handlers.
enum { SAMPLE_SIGNAL = SIGURG, RING_SAMPLES = 64, SAMPLES_A_TICK = 12, DEEPEST_SAMPLE = 256 };

struct sample {
    int64_t time, cpu, delay;
    int depth;
    bool is_whole;
    struct frame frames[DEEPEST_SAMPLE];
    char scripts[12 << 10];
};

struct sampler {
    int number; // from 1
    timer_t timer;
    // At its last signal, the thread had been off the processor for so long, and had waited for one for so long. Only changes count.
    int64_t absent, delayed;
    long naps, preemptions;
    atomic_uint taken, written;
    struct stack stack;
    struct sample ring[RING_SAMPLES];
};

// The mutex guards all this, and is never taken in the handler.
static struct {
    pthread_mutex_t mutex;
    struct sampled_thread *threads;
    struct pool numbers;
    bool is_on;
    int64_t period;
    int fd;
    off_t size;
    struct ticker ticker;
} sampling = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static __thread __attribute__((tls_model("initial-exec"))) struct sampled_thread *_Atomic own_sampled;

// time_delayed returns how long a thread has been ready to run and had no processor, or 0 if the kernel does not count that.
static int64_t time_delayed(const char *schedstat) {
    char text[80];
    read_small_file(schedstat, text, sizeof text);
    int64_t time = 0;
    for (const char *p = strchr(text, ' '); p && p[1] >= '0' && p[1] <= '9'; p++) time = 10 * time + (p[1] - '0');
    return time;
}

// copy_frames takes as many as the sample has room for.
static void copy_frames(struct sample *to, const struct stack *s) {
    char *text = to->scripts;
    for (to->depth = 0; to->depth < s->depth && to->depth < DEEPEST_SAMPLE; to->depth++) {
        struct frame f = s->frames[to->depth];
        if (f.script && strlen(f.script) >= (size_t)(to->scripts + sizeof to->scripts - text)) break;
        to->frames[to->depth] = (struct frame){f.address, f.script ? text : NULL};
        if (f.script) text = stpcpy(text, f.script) + 1;
    }
    to->is_whole = s->is_whole && to->depth == s->depth;
}

// new_delay asks the kernel only if the thread has been off the processor, since that takes longer than the rest of a sample.
static int64_t new_delay(struct sampler *s, int64_t time) {
    int64_t absence = time - read_clock(CLOCK_THREAD_CPUTIME_ID) - s->absent;
    s->absent += absence;
    if (absence < sampling.period / 50) return 0;
    int64_t delay = time_delayed("/proc/thread-self/schedstat") - s->delayed;
    if (delay < 0) return 0;
    s->delayed += delay;
    // The wait after a nap comes before the thread computes, so only the preemptions' part counts.
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    long naps = usage.ru_nvcsw - s->naps, preemptions = usage.ru_nivcsw - s->preemptions;
    s->naps += naps, s->preemptions += preemptions;
    return preemptions ? (delay < absence ? delay : absence) * preemptions / (naps + preemptions) : 0;
}

static void take_sample(struct sampler *s, int periods, const ucontext_t *interrupted) {
    int64_t time = read_clock(CLOCK_MONOTONIC), delay = new_delay(s, time);
    if (current.call || current.fortran_caller || s->taken - s->written == RING_SAMPLES) return;
    struct sample *sample = &s->ring[s->taken % RING_SAMPLES];
    sample->time = time - clock_zero, sample->cpu = periods * sampling.period, sample->delay = delay;
    struct cursor c;
    start_in_signal(&c, s->stack.range, interrupted);
    walk_stack(&s->stack, &c);
    choose_frames(&s->stack, 0, true);
    copy_frames(sample, &s->stack);
    s->taken++;
}

static void handle_timer(int signal, siginfo_t *info, void *interrupted) {
    (void)signal;
    struct sampled_thread *t = own_sampled;
    struct sampler *s = t && info->si_code == SI_TIMER ? t->sampler : NULL;
    int error = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state); // reading a file would act on a pending cancellation
    if (s) take_sample(s, 1 + info->si_overrun, interrupted);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
}

static void write_lines(const char *lines, size_t length) {
    int error = recording ? write_at(sampling.fd, lines, length, sampling.size) : 0;
    if (error) give_up(error);
    sampling.size += length;
}

// plant_sample keeps only the innermost frame once the samples' stacks have used up their part of the tree.
static uint64_t plant_sample(const struct sample *s) {
    static int room = MOST_FRAMES;
    int spare = 1;
    uint64_t hash = plant_stack(s->frames, s->depth, s->is_whole, &room);
    return hash || !s->depth ? hash : plant_stack(s->frames, 1, false, &spare);
}

static void empty_ring(struct sampler *s) {
    char lines[RING_SAMPLES * 96], *end = lines;
    for (unsigned taken = s->taken; s->written != taken; s->written++) {
        const struct sample *sample = &s->ring[s->written % RING_SAMPLES];
        uint64_t hash = plant_sample(sample);
        end += sprintf(end, "%" PRId64 ",%d,%" PRId64 ",%" PRId64 ",", sample->time, s->number - 1, sample->cpu, sample->delay);
        end += hash ? sprintf(end, "sample@%016" PRIx64 "\n", hash) : sprintf(end, "\n");
    }
    if (end > lines) write_lines(lines, end - lines);
}

static void start_timer(struct sampled_thread *t) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = t->id;
    clockid_t clock;
    struct sampler *s = t->sampler || pthread_getcpuclockid(t->self, &clock) != 0 ? NULL : allocate(1, sizeof *s);
    if (!s) return;
    if (timer_create(clock, &event, &s->timer) != 0) {
        remark("a thread could get no timer, and so has no samples; raise ulimit -i");
        free(s);
        return;
    }
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/schedstat", t->id);
    s->number = take_number(&sampling.numbers), s->stack.range = stack_range(t->self), s->delayed = time_delayed(text);
    t->sampler = s;
    if (t->is_in_team) write_lines(text, sprintf(text, "0,%d,0,0,\n", s->number - 1)); // it counts even if it never runs

    // The first period is cut short at random, or else a thread that lives for less would never be seen.
    int64_t first = 1 + mix(read_clock(CLOCK_MONOTONIC), t->id) % sampling.period;
    struct itimerspec times = {{sampling.period / SECOND, sampling.period % SECOND}, {first / SECOND, first % SECOND}};
    timer_settime(s->timer, 0, &times, NULL);
}

// stop_timer returns the sampler, which only its own thread may free: that may be in the handler now.
static struct sampler *stop_timer(struct sampled_thread *t) {
    struct sampler *s = atomic_exchange(&t->sampler, NULL);
    if (!s) return NULL;
    timer_delete(s->timer);
    survey_modules();
    empty_ring(s);
    release_number(&sampling.numbers, s->number);
    return s;
}

static void lock_samples(void) { pthread_mutex_lock(&sampling.mutex); }

static void unlock_samples(void) { pthread_mutex_unlock(&sampling.mutex); }

static void forget_threads(void) {
    sampling.threads = NULL, sampling.is_on = false;
    unlock_samples();
}

// A child of fork has none of the threads and timers, and must not inherit the locks that the ticker takes.
__attribute__((constructor)) static void guard_forks(void) { pthread_atfork(lock_samples, unlock_samples, forget_threads); }

void join_samples(struct sampled_thread *t) {
    t->self = pthread_self(), t->id = syscall(SYS_gettid);
    own_sampled = t;
    lock_samples();
    t->next = sampling.threads, sampling.threads = t;
    if (sampling.is_on) start_timer(t);
    unlock_samples();
}

void leave_samples(struct sampled_thread *t) {
    own_sampled = NULL;
    lock_samples();
    struct sampled_thread **link = &sampling.threads;
    while (*link && *link != t) link = &(*link)->next;
    if (*link) *link = t->next;
    if (sampling.is_on) free(stop_timer(t));
    unlock_samples();
}

static bool handles(int signal) {
    struct sigaction action;
    sigaction(signal, NULL, &action);
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && action.sa_sigaction != handle_timer;
}

// is_in_the_way reports whether samples would disturb the program, and then says so.
static bool is_in_the_way(void) {
    struct itimerval timer = {0};
    getitimer(ITIMER_PROF, &timer);
    if (timer.it_value.tv_sec || timer.it_value.tv_usec || handles(SIGPROF))
        remark("the program has a profiling timer of its own, so it is not sampled while that runs, or afterwards");
    else if (handles(SAMPLE_SIGNAL)) remark("the program handles SIGURG, which samples need, so it is not sampled from then on");
    else return false;
    return true;
}

static void stop_timers(void) {
    for (struct sampled_thread *t = sampling.threads; t; t = t->next) stop_timer(t);
    sampling.is_on = false;
}

static void collect_samples(void) {
    lock_samples();
    if (sampling.is_on && (!recording || is_in_the_way())) stop_timers();
    if (sampling.is_on) survey_modules();
    for (struct sampled_thread *t = sampling.threads; t; t = t->next)
        if (t->sampler) empty_ring(t->sampler);
    unlock_samples();
}

void start_samples(void) {
    static struct sampled_thread first;
    static const char header[] = "time_ns,thread,cpu_ns,delay_ns,stack\n";
    if (settings.sample_rate <= 0 || is_in_the_way()) return;
    char name[32];
    snprintf(name, sizeof name, "rank-%d.samples", own_rank);
    if ((sampling.fd = open_in_folder(name, O_WRONLY | O_CREAT | O_EXCL)) < 0) return give_up(errno);
    write_lines(header, strlen(header));

    struct sigaction action = {.sa_sigaction = handle_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    needs_lock = true;
    if (!own_sampled) join_samples(&first);
    lock_samples();
    sampling.is_on = true, sampling.period = SECOND / settings.sample_rate;
    start_timer(own_sampled); // which makes it thread 0, as it is in the events
    for (struct sampled_thread *t = sampling.threads; t; t = t->next) start_timer(t);
    unlock_samples();
    int64_t interval = SAMPLES_A_TICK * sampling.period;
    start_ticker(&sampling.ticker, collect_samples, interval < SECOND / 10 ? interval : SECOND / 10);
}

void stop_samples(void) {
    if (!sampling.period) return;
    stop_ticker(&sampling.ticker);
    lock_samples();
    stop_timers();
    close(sampling.fd);
    unlock_samples();
}
