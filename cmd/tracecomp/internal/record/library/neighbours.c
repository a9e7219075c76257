#include "neighbours.h"

#include "pmpi.h"
#include "process.h"

static void count_neighbours(struct neighbours *n, MPI_Comm handle, int topology, int rank) {
    int weighted;
    if (topology == MPI_CART) PMPI(Cartdim_get)(handle, &n->sources);
    if (topology == MPI_CART) n->sources *= 2;
    if (topology == MPI_GRAPH) PMPI(Graph_neighbors_count)(handle, rank, &n->sources);
    n->targets = n->sources;
    if (topology == MPI_DIST_GRAPH) PMPI(Dist_graph_neighbors_count)(handle, &n->sources, &n->targets, &weighted);
}

// list_neighbours needs room for the weights behind the ranks.
static void list_neighbours(struct neighbours *n, MPI_Comm handle, int topology, int rank) {
    int *targets = n->ranks + n->sources, *weights = targets + n->targets;
    if (topology == MPI_DIST_GRAPH) {
        PMPI(Dist_graph_neighbors)(handle, n->sources, n->ranks, weights, n->targets, targets, weights + n->sources);
        return;
    }
    if (topology == MPI_GRAPH) PMPI(Graph_neighbors)(handle, rank, n->sources, n->ranks);
    for (int i = 0; topology == MPI_CART && i < n->sources; i += 2) PMPI(Cart_shift)(handle, i / 2, 1, &n->ranks[i], &n->ranks[i + 1]);
    memcpy(targets, n->ranks, n->sources * sizeof(int));
}

const struct neighbours *neighbours_of(struct comm *c, MPI_Comm handle) {
    if (c->neighbours || c->remote_size) return c->neighbours;
    struct neighbours counts = {0};
    int topology;
    PMPI(Topo_test)(handle, &topology);
    count_neighbours(&counts, handle, topology, c->rank);
    int total = counts.sources + counts.targets;
    struct neighbours *n = allocate(1, sizeof *n + 2 * total * sizeof(int));
    if (!n) return NULL;
    *n = counts;
    if (total) list_neighbours(n, handle, topology, c->rank);
    for (int i = 0; i < total; i++) n->ranks[i] = world_rank(c, n->ranks[i]);
    return c->neighbours = n;
}
