/* stacks: barriers at the end of all kinds of stack. Each function's name is what a test expects to see.
   stacks deep FRAMES CALLS times calls from a deep stack. As a shared library, it serves stacks.py. */
#include <mpi.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
/* Something must follow a call, or else it becomes a jump. */
#define KEEP(call) do { call; __asm__ volatile(""); } while (0)

FRAME void start(void) {
    int level;
    KEEP(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
}
FRAME void meet(void) { KEEP(MPI_Barrier(MPI_COMM_SELF)); }
FRAME void call_back(void (*code)(void)) { KEEP(code()); }

/* A thread spins from before the interpreter ends until after that. */
_Atomic int spinning;
static _Atomic int ending;
FRAME void spin(void) {
    for (spinning = 1; !ending; usleep(100)) meet();
    spinning = 0;
    pause();
}
FRAME void finish(void) {
    for (ending = 1; spinning;) usleep(100);
    KEEP(MPI_Finalize());
}

FRAME void descend(int depth, int calls) {
    if (depth > 0) KEEP(descend(depth - 1, calls));
    else while (calls--) meet();
}

/* The array puts meet at one place on the stack for all callers, and leaves the return addresses of earlier ones in between. */
static char *mark;
FRAME void elastic(void) {
    char *array = __builtin_alloca((char *)__builtin_frame_address(0) - mark);
    __asm__ volatile("" : : "r"(array) : "memory");
    KEEP(meet());
}
FRAME void near(void) { KEEP(elastic()); }
FRAME void far(void) {
    char array[512];
    __asm__ volatile("" : : "r"(array) : "memory");
    KEEP(elastic());
}
FRAME void either(int is_far) { KEEP((is_far ? far : near)()); }

FRAME void aligned(int length) {
    _Alignas(64) char line[64], more[length];
    __asm__ volatile("" : : "r"(line), "r"(more) : "memory");
    KEEP(meet());
}

FRAME int compare(const void *a, const void *b) {
    meet();
    return a < b;
}
FRAME void *worker(void *unused) {
    meet();
    return unused;
}
FRAME void handler(int number) { KEEP(meet()); }
FRAME void coroutine(void) { KEEP(meet()); }

/* These two are written by hand. One has no rules for unwinding, and those of the other lead to memory that is not mapped. */
void bare(void), misleading(void);
#ifdef __x86_64__
#define BODY "sub $8, %rsp; call meet@PLT; add $8, %rsp; ret;"
#else
#define BODY "stp x29, x30, [sp, -16]!; bl meet; ldp x29, x30, [sp], 16; ret;"
#endif
__asm__(".text; .type bare, %function; bare:" BODY ".size bare, .-bare;"
        ".type misleading, %function; misleading: .cfi_startproc; .cfi_def_cfa_offset 0x7fffffff0; .cfi_offset 30, -8;" BODY
        ".cfi_endproc; .size misleading, .-misleading");

static char other_stack[1 << 18];

int main(int argc, char **argv) {
    if (argc > 3) {
        MPI_Init(NULL, NULL);
        double began = MPI_Wtime();
        descend(atoi(argv[2]) - 3, atoi(argv[3]));
        printf("done in %.6f s\n", MPI_Wtime() - began);
        return MPI_Finalize();
    }
    start();
    mark = (char *)__builtin_frame_address(0) - 8192;
    for (volatile int pass = 0; pass < 2; pass++) { /* the second finds the stacks known */
        descend(2, 1);
        descend(2000, 1);
        for (volatile int i = 0; i < 3; i++) either(i != 1);
        aligned(argc);
        lfind("", "", &(size_t){1}, 1, compare);

        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);

        sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
        for (volatile int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
            sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
            raise(SIGUSR1);
        }

        ucontext_t here, there;
        getcontext(&there);
        there.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, there.uc_link = &here;
        makecontext(&there, coroutine, 0);
        swapcontext(&here, &there);

        bare();
        misleading();
    }
    finish();
    return 0;
}
