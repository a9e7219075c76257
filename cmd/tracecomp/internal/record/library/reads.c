#include "reads.h"

#include "csv.h"
#include "log.h"
#include "process.h"
#include "stretches.h"

struct read_mark mark_read(off_t row, int64_t bytes) {
    return (struct read_mark){{row, out.tail}, stretch_start, bytes};
}

void correct_read(struct read_mark mark, int64_t bytes) {
    char *row = bytes < mark.bytes && mark.row.end > mark.row.start ? borrow(mark.row) : NULL;
    if (!row) return;
    struct span sealed = settings.binary ? unseal(mark.stretch) : (struct span){0};
    if (settings.binary) log_correct_bytes(row, bytes);
    else csv_correct_bytes(row, bytes);
    give_back(mark.row, row);
    if (sealed.end) seal(sealed);
}
