#include "python.h"

#include "digits.h"
#include "meta.h"
#include "modules.h"
#include "pmpi.h"
#include "process.h"

// A layout says where one version of CPython keeps things, in bytes from the start of their structure.
// The recorder is built without Python's headers, and the frames are private in any case.
static const struct layout {
    const char *version;
    int current, within;          // in a thread's state: its frame, or else what holds that frame `within`
    int code, previous, position; // in a frame
    int entry, least_entry;       // in a frame: a byte that marks an entry by being at least so much. 0 if all frames are such
    int file, name, instructions; // in code. Without instructions, a position is an int that counts units
    int unit;                     // in bytes
} layouts[] = {
    // clang-format off
    {"3.6.",  24, -1, 32, 24, 120,  0, 0,  96, 104,   0, 1},
    {"3.7.",  24, -1, 32, 24, 104,  0, 0,  96, 104,   0, 1},
    {"3.8.",  24, -1, 32, 24, 104,  0, 0, 104, 112,   0, 1},
    {"3.9.",  24, -1, 32, 24, 104,  0, 0, 104, 112,   0, 1},
    {"3.10.", 24, -1, 32, 24,  96,  0, 0, 104, 112,   0, 2},
    {"3.11.", 56,  8, 32, 48,  56, 68, 1, 112, 128, 184, 0},
    {"3.12.", 56,  0,  0,  8,  56, 70, 3, 112, 128, 192, 0},
    {"3.13.", 72, -1,  0,  8,  56, 70, 3, 112, 128, 200, 0},
    {"3.14.", 72, -1,  0,  8,  56, 74, 3, 112, 128, 208, 0},
    {"3.15.", 72, -1,  0,  8,  56, 74, 3, 112, 128, 208, 0},
    // clang-format on
};

enum { TYPE_IN_OBJECT = 8, FRAME_HEAD = 128, CODE_HEAD = 136, MOST_SCRIPT_FRAMES = 2048 };

static struct python {
    const struct module *module;
    const struct layout *layout; // NULL for an unknown version
    uintptr_t evaluator, evaluator_size;
    uintptr_t code_type, string_type;
    pthread_t main_thread;
    // These functions only read, and so need no lock.
    int (*is_initialized)(void);
    uintptr_t (*thread_state)(void);
    int (*line_at)(uintptr_t code, int offset);
    ssize_t (*length_of)(uintptr_t string);
    uint32_t (*character_at)(uintptr_t string, ssize_t index);
} python;
static atomic_bool has_python;

__attribute__((constructor)) static void note_main_thread(void) { python.main_thread = pthread_self(); }

static const struct layout *layout_of(const char *version) {
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (starts_with(version, layouts[i].version) && !strstr(version, "free-threading")) return &layouts[i];
    return NULL;
}

static void adopt_python(void *evaluator) {
    Dl_info info;
    const ElfW(Sym) * symbol;
    if (!dladdr1(evaluator, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol) return;
    if (!(python.module = module_of((uintptr_t)evaluator))) return;
    if (python.module->is_plugin) module_at(evaluator); // which keeps it loaded
    python.evaluator = (uintptr_t)evaluator, python.evaluator_size = symbol->st_size;
    bool is_whole = true;
#define FIND(member, name) is_whole &= !!(member = (__typeof__(member))dlsym(RTLD_DEFAULT, name))
    const char *(*version)(void);
    FIND(version, "Py_GetVersion");
    FIND(python.code_type, "PyCode_Type");
    FIND(python.string_type, "PyUnicode_Type");
    FIND(python.is_initialized, "Py_IsInitialized");
    FIND(python.thread_state, "PyGILState_GetThisThreadState");
    FIND(python.line_at, "PyCode_Addr2Line");
    FIND(python.length_of, "PyUnicode_GetLength");
    FIND(python.character_at, "PyUnicode_ReadChar");
#undef FIND
    python.layout = is_whole ? layout_of(version()) : NULL;
    if (!python.layout)
        remark("the recorder reads the frames of CPython 3.6 to 3.15 with the GIL, so this Python's stacks lack the script");
    has_python = true;
}

void find_python(void) {
    static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;
    static const struct module *searched;
    if (has_python || pthread_mutex_trylock(&searching) != 0) return;
    void *evaluator = searched == newest_module() ? NULL : dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault");
    searched = newest_module();
    if (evaluator && !has_python) adopt_python(evaluator);
    pthread_mutex_unlock(&searching);
}

bool is_in_python(uintptr_t address) { return has_python && address >= python.module->start && address < python.module->end; }

bool is_in_evaluator(uintptr_t address) { return address - python.evaluator < python.evaluator_size; }

// view returns the start of a structure, or NULL. A careful cursor makes a copy.
static inline const char *view(const struct script_cursor *c, uintptr_t address, char *copy, size_t size) {
    if (!address || !c->is_careful) return (const char *)address;
    return peek(copy, address, size) ? copy : NULL;
}

static inline uintptr_t word_at(const char *structure, int offset) {
    uintptr_t value;
    memcpy(&value, structure + offset, sizeof value);
    return value;
}

static inline uintptr_t follow(const struct script_cursor *c, uintptr_t address, int offset) {
    char copy[sizeof address];
    const char *member = address ? view(c, address + offset, copy, sizeof copy) : NULL;
    return member ? word_at(member, 0) : 0;
}

// A signal may come while a frame is half made. And the main thread may end the interpreter, and free the frames of all others.
bool start_script(struct script_cursor *c, bool is_interrupted) {
    const struct layout *l = has_python ? python.layout : NULL;
    *c = (struct script_cursor){.is_careful = is_interrupted || !pthread_equal(pthread_self(), python.main_thread)};
    if (!l || !python.is_initialized()) return l;
    c->next = follow(c, python.thread_state(), l->current);
    if (l->within >= 0) c->next = follow(c, c->next, l->within);
    return true;
}

inline bool next_script_frame(struct script_cursor *c) {
    const uintptr_t tag_bits = 3;
    const struct layout *l = python.layout;
    char frame_copy[FRAME_HEAD], code_copy[CODE_HEAD];
    const char *frame = c->steps++ < MOST_SCRIPT_FRAMES ? view(c, c->next, frame_copy, l->instructions ? l->entry + 1 : FRAME_HEAD) : NULL;
    if (!frame) return false;
    c->next = word_at(frame, l->previous);
    c->is_entry = !l->entry || frame[l->entry] >= l->least_entry;
    c->code = 0;
    if (c->is_entry && l->least_entry > 1) return true; // these versions add a frame for the entry

    uintptr_t address = word_at(frame, l->code) & ~tag_bits, position = word_at(frame, l->position);
    const char *code = view(c, address, code_copy, sizeof code_copy);
    if (!code || word_at(code, TYPE_IN_OBJECT) != python.code_type) return true;
    c->name = word_at(code, l->name), c->file = word_at(code, l->file);
    c->offset = l->instructions ? position - (address + l->instructions) : (uint32_t)position * l->unit;
    if (c->name != c->file) c->code = address; // they are equal in the frame that a specialised constructor adds
    return true;
}

// The names count too, since new code may take the place of code that was freed.
uint64_t hash_script(void) {
    struct script_cursor c;
    uint64_t hash = 0;
    for (start_script(&c, false); next_script_frame(&c);)
        hash = mix(hash + c.is_entry, c.code ? mix(mix(c.code, c.name) + c.offset, c.file) : 0);
    return hash;
}

static char *put_escape(char *p, unsigned unit) {
    p = stpcpy(p, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4) *p++ = "0123456789abcdef"[unit >> shift & 0xf];
    return p;
}

// put_string writes the characters of a string as JSON has them. Of a very long one it writes the start.
static char *put_string(const struct script_cursor *c, char *p, uintptr_t string) {
    const char *limit = p + LONGEST_SCRIPT_FRAME / 3;
    ssize_t length = follow(c, string, TYPE_IN_OBJECT) == python.string_type ? python.length_of(string) : 0;
    for (ssize_t i = 0; i < length && p < limit; i++) {
        uint32_t character = python.character_at(string, i);
        if (character > 0xffff) p = put_escape(put_escape(p, 0xd7c0 + (character >> 10)), 0xdc00 | (character & 0x3ff));
        else if (character < ' ' || character > '~' || character == '"' || character == '\\') p = put_escape(p, character);
        else *p++ = character;
    }
    *p = 0;
    return p;
}

char *spell_script_frame(const struct script_cursor *c, char *text) {
    if (!c->code) return text;
    char *file = stpcpy(text, "\"file\":\""), *p = put_string(c, file, c->file);
    if (p == file || starts_with(file, "<frozen ")) return text; // the machinery of import, which tracebacks hide too
    p = put_string(c, stpcpy(p, "\",\"function\":\""), c->name);
    int line = python.line_at(c->code, c->offset);
    p = put_number(stpcpy(p, "\",\"line\":"), line > 0 ? line : 0);
    *p = 0;
    return p;
}
