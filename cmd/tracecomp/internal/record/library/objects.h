// What has a communicator's members and a name of its own: windows, files, and the
// contexts in which persistent collectives and partitioned messages match.
// "world.win2" is the second window made from world.
#pragma once

#include "comms.h"

SHARED uint64_t window_key(MPI_Win handle);
SHARED uint64_t file_key(MPI_File handle);

// keep_object takes over a reference.
SHARED struct comm *keep_object(uint64_t key, struct comm *c);

// find_object returns a new reference, or NULL for what was made behind the recorder's back.
SHARED struct comm *find_object(uint64_t key);

SHARED void forget_object(uint64_t key);

SHARED struct comm *adopt_window(MPI_Win handle, struct comm *parent);

SHARED struct comm *adopt_file(MPI_File handle, struct comm *parent, const char *path);

// Persistent collectives match by the order in which they were made, and may be started in any order.
SHARED struct comm *persistent_context(struct comm *parent);

// A partitioned send matches only a partitioned receive: the one made as the same in order, of those with its envelope.
SHARED struct comm *partitioned_context(struct comm *parent, bool sends, int peer, int tag);
