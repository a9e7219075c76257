/* Payloads that say what they are, so that a program can write down the messages that it really got. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 512, MOST_NOTES = 4096 };
typedef int payload[CAPACITY];
struct notes { int count, rows[MOST_NOTES][4]; };

static int me, ranks;

/* fill returns the payload's length in ints. */
static int fill(payload p, int to, int tag, int padding) {
    p[0] = me, p[1] = to, p[2] = tag, p[3] = (4 + padding) * sizeof(int);
    return 4 + padding;
}

static void note(struct notes *n, const payload p) { memcpy(n->rows[n->count++], p, sizeof n->rows[0]); }

/* write_truth lists the notes by rank, and keeps its own calls out of the trace. */
static void write_truth(const struct notes *lists, int count) {
    for (int turn = 0; turn < ranks; turn++, PMPI_Barrier(MPI_COMM_WORLD)) {
        if (turn != me) continue;
        FILE *f = fopen("truth.csv", me ? "a" : "w");
        if (!me) fputs("src,dst,tag,bytes\n", f);
        for (const struct notes *n = lists; n < lists + count; n++)
            for (int i = 0; i < n->count; i++) fprintf(f, "%d,%d,%d,%d\n", n->rows[i][0], n->rows[i][1], n->rows[i][2], n->rows[i][3]);
        fclose(f);
    }
}
