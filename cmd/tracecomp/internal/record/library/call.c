#include "call.h"

#include "clock.h"
#include "pmpi.h"

#define STORED(i) c->words[i]

struct call;

word forward(struct call *c) { return c->real(EACH_WORD(STORED)); }

int class_of(int error) {
    int class = MPI_SUCCESS;
    if (error != MPI_SUCCESS) PMPI(Error_class)(error, &class);
    return class;
}

inline bool took_effect(int result) {
    return result == MPI_SUCCESS || class_of(result) == MPI_ERR_TRUNCATE || class_of(result) == MPI_ERR_IN_STATUS;
}

inline bool perform(struct call *c, int *result) {
    *result = forward(c);
    c->end = now();
    return took_effect(*result);
}

MPI_Status *want_status(struct call *c, MPI_Status *own) {
    if (!HAS(c, status)) return NULL;
    MPI_Status *given = GET(c, MPI_Status *, status);
    if (given == MPI_STATUS_IGNORE || given == MPI_STATUSES_IGNORE) WORD(c, status) = (word)own;
    return GET(c, MPI_Status *, status);
}
