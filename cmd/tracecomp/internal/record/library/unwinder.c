#include "unwinder.h"

#include "process.h"

struct range stack_range(pthread_t thread) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(thread, &attributes) != 0) return (struct range){0};
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (struct range){(uintptr_t)low, (uintptr_t)low + size};
}

// without_signature clears the bits with which Arm's processors may sign a return address.
static uintptr_t without_signature(uintptr_t address) {
#ifdef __aarch64__
    address &= UINTPTR_MAX >> 16;
#endif
    return address;
}

static void set_register(struct cursor *c, int number, uintptr_t value) {
    c->registers[number].state = KNOWN, c->registers[number].word = value;
}

// begin_walk trusts only the part of the thread's stack that is in use. A coroutine or a signal handler may run on another.
static void begin_walk(struct cursor *c, struct range stack, uintptr_t address, uintptr_t stack_pointer) {
    *c = (struct cursor){.address = address};
    if (stack_pointer >= stack.low && stack_pointer < stack.high) c->readable = (struct range){stack_pointer, stack.high};
    set_register(c, STACK_POINTER, stack_pointer);
}

void start_at(struct cursor *c, struct range stack, void *return_address, void *stack_pointer, void *frame_pointer) {
    begin_walk(c, stack, without_signature((uintptr_t)return_address) - 1, (uintptr_t)stack_pointer);
    set_register(c, FRAME_POINTER, (uintptr_t)frame_pointer);
}

void start_in_signal(struct cursor *c, struct range stack, const ucontext_t *interrupted) {
    const mcontext_t *m = &interrupted->uc_mcontext;
#if defined __x86_64__
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                 REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    begin_walk(c, stack, m->gregs[REG_RIP], m->gregs[REG_RSP]);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) set_register(c, i, m->gregs[places[i]]);
#elif defined __aarch64__
    begin_walk(c, stack, m->pc, m->sp);
    for (int i = 0; i < STACK_POINTER; i++) set_register(c, i, m->regs[i]);
#else
    (void)m;
    begin_walk(c, stack, 0, 0);
#endif
}

__attribute__((no_sanitize_address)) static bool read_slot(struct cursor *c, uintptr_t slot, uintptr_t *value) {
    if (slot % sizeof *value || (c->readings && c->reading_count == c->most_readings)) return false;
    if (slot >= c->readable.low && slot < c->readable.high) *value = *(const uintptr_t *)slot;
    else if (!peek(value, slot, sizeof *value)) return false;
    if (c->readings) c->readings[c->reading_count++] = (struct reading){(const uintptr_t *)slot, *value};
    return true;
}

static bool read_register(struct cursor *c, unsigned number, uintptr_t *value) {
    if (number >= REGISTERS || c->registers[number].state == LOST) return false;
    *value = c->registers[number].word;
    if (c->registers[number].state == IN_SLOT && !read_slot(c, *value, value)) return false;
    set_register(c, number, *value);
    return true;
}

// The operations that compilers use for aligned frames, stubs and signals, as DWARF names them after DW_OP_.
enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
    OP_RANGE = 32, // of those that hold a number
};

// push_operand runs an operation that takes nothing from the stack of values. It returns false for any other.
static bool push_operand(struct cursor *c, int op, const uint8_t **p, uintptr_t *value) {
    if (op >= OP_LIT0 && op < OP_LIT0 + OP_RANGE) *value = op - OP_LIT0;
    else if (op >= OP_CONST1U && op <= OP_CONST8S) *value = take_fixed(p, 1 << (op - OP_CONST1U) / 2, op & 1);
    else if (op >= OP_BREG0 && op < OP_BREG0 + OP_RANGE && read_register(c, op - OP_BREG0, value)) *value += take_signed(p);
    else return false;
    return true;
}

// evaluate runs an expression on a stack of values that holds the result to begin with.
static bool evaluate(struct cursor *c, const uint8_t *p, uintptr_t *result) {
    uintptr_t values[8] = {0, *result}, *top = values + 1;
    uint64_t length = take_unsigned(&p);
    for (const uint8_t *end = p + length; p < end;) {
        int op = *p++;
        if (top == values || top == values + 7) return false;
        if (push_operand(c, op, &p, top + 1)) top++;
        else if (op == OP_PLUS_UCONST) *top += take_unsigned(&p);
        else if (op == OP_DROP) top--;
        else if (op == OP_AND) top[-1] &= *top, top--;
        else if (op == OP_MINUS) top[-1] -= *top, top--;
        else if (op == OP_PLUS) top[-1] += *top, top--;
        else if (op == OP_SHL) top[-1] <<= *top % 64, top--;
        else if (op == OP_GE) top[-1] = (intptr_t)top[-1] >= (intptr_t)*top, top--;
        else if (op != OP_DEREF || !read_slot(c, *top, top)) return false;
    }
    *result = *top;
    return true;
}

static bool find_frame_address(struct cursor *c, const struct rules *rules, uintptr_t *address) {
    if (rules->expression) return evaluate(c, rules->expression, address);
    if (!read_register(c, rules->base, address)) return false;
    *address += rules->offset;
    return true;
}

enum step step_out(struct cursor *c) {
    struct rules rules;
    uintptr_t frame = 0, return_address;
#if !defined __x86_64__ && !defined __aarch64__
    return STUCK; // its registers have other numbers
#endif
    if (!find_rules(c->address, &rules)) return STUCK;
    if (rules.of[rules.return_address].kind == UNDEFINED) return AT_ROOT;
    if (!find_frame_address(c, &rules, &frame)) return STUCK;

    __typeof__(c->registers) callers;
    for (int i = 0; i < REGISTERS; i++) {
        struct rule r = rules.of[i];
        callers[i].state = IN_SLOT, callers[i].word = frame;
        if (r.kind == UNCHANGED) callers[i] = c->registers[i];
        else if (r.kind == AT_OFFSET) callers[i].word += r.operand;
        else if (r.kind == IN_REGISTER && (uint64_t)r.operand < REGISTERS) callers[i] = c->registers[r.operand];
        else if (r.kind != AT_EXPRESSION || !evaluate(c, (const uint8_t *)r.operand, &callers[i].word)) callers[i].state = LOST;
    }
    memcpy(c->registers, callers, sizeof callers);
    set_register(c, STACK_POINTER, frame);
    if (!read_register(c, rules.return_address, &return_address)) return STUCK;
    if (!return_address) return AT_ROOT;
    c->address = without_signature(return_address) - !rules.is_signal;
    return STEPPED;
}
