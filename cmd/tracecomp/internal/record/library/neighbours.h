// The neighbours that a communicator's topology gives a rank.
#pragma once

#include "comms.h"

struct neighbours {
    int sources, targets;
    int ranks[]; // world ranks, or NOBODY: the sources and then the targets, each in the order of a call's blocks
};

SHARED const struct neighbours *neighbours_of(struct comm *c, MPI_Comm handle);
