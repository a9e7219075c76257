#include "words.h"

#include "call.h"
#include "comms.h"
#include "pmpi.h"
#include "process.h"
#include "table.h"

static const char *name_op(MPI_Op op) {
    const struct {
        MPI_Op op;
        const char *name;
    } known[] = {
        {MPI_SUM, "sum"},     {MPI_MAX, "max"},       {MPI_MIN, "min"},       {MPI_PROD, "prod"},       {MPI_LAND, "land"},
        {MPI_BAND, "band"},   {MPI_LOR, "lor"},       {MPI_BOR, "bor"},       {MPI_LXOR, "lxor"},       {MPI_BXOR, "bxor"},
        {MPI_NO_OP, "no_op"}, {MPI_MINLOC, "minloc"}, {MPI_MAXLOC, "maxloc"}, {MPI_REPLACE, "replace"},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].op == op) return known[i].name;
    return "user";
}

inline const struct text *op_text(MPI_Op op) {
    uint64_t key = mix('o', (uintptr_t)op);
    const struct text *known = recall(key);
    return known ? known : remember(key, printed("op=%s", name_op(op)));
}

static const struct text *name_error(int error) {
#define CLASS(stem) \
    { MPI_ERR_##stem, #stem }
    static const struct {
        int class;
        char name[24];
    } known[] = {
        CLASS(BUFFER),       CLASS(COUNT),
        CLASS(TYPE),         CLASS(TAG),
        CLASS(COMM),         CLASS(RANK),
        CLASS(REQUEST),      CLASS(ROOT),
        CLASS(GROUP),        CLASS(OP),
        CLASS(TOPOLOGY),     CLASS(DIMS),
        CLASS(ARG),          CLASS(UNKNOWN),
        CLASS(TRUNCATE),     CLASS(OTHER),
        CLASS(INTERN),       CLASS(IN_STATUS),
        CLASS(NO_MEM),       CLASS(INFO),
        CLASS(SPAWN),        CLASS(PORT),
        CLASS(WIN),          CLASS(SIZE),
        CLASS(DISP),         CLASS(LOCKTYPE),
        CLASS(ASSERT),       CLASS(RMA_CONFLICT),
        CLASS(RMA_SYNC),     CLASS(RMA_RANGE),
        CLASS(FILE),         CLASS(NOT_SAME),
        CLASS(AMODE),        CLASS(UNSUPPORTED_OPERATION),
        CLASS(NO_SUCH_FILE), CLASS(FILE_EXISTS),
        CLASS(BAD_FILE),     CLASS(ACCESS),
        CLASS(NO_SPACE),     CLASS(QUOTA),
        CLASS(READ_ONLY),    CLASS(FILE_IN_USE),
        CLASS(IO),
    };
    int class = class_of(error);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].class != class) continue;
        char name[sizeof known[i].name];
        for (size_t j = 0; j < sizeof name; j++) name[j] = lower_case(known[i].name[j]);
        return printed("error=%s", name);
    }
    return printed("error=class_%d", class);
}

inline const struct text *error_text(int result) { return result == MPI_SUCCESS ? NULL : name_error(result); }

static int compare_ranks(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

const struct text *group_text(MPI_Group group) {
    int size = 0;
    if (group && group != MPI_GROUP_NULL) PMPI(Group_size)(group, &size);
    int *ranks = allocate(size, sizeof *ranks);
    struct draft d;
    if (!size || !ranks || !open_draft(&d)) {
        free(ranks);
        return NULL;
    }
    translate_group(group, size, ranks);
    qsort(ranks, size, sizeof *ranks, compare_ranks);
    for (int first = 0, last = 0; first < size; first = ++last) {
        if (ranks[first] < 0) continue; // it is in another job
        while (last + 1 < size && ranks[last + 1] == ranks[last] + 1) last++;
        fprintf(d.file, "%s%d", ftell(d.file) ? "/" : "group=", ranks[first]);
        if (last > first) fprintf(d.file, "-%d", ranks[last]);
    }
    free(ranks);
    return close_draft(&d);
}
