// Communicators: their world ranks, and names that agree across ranks.
//
// Every member works out the name alone, so the recorder sends no message.
// "world.2-5" is the second communicator made from world, and of those that
// the call made, the one whose lowest member is 5.
#pragma once

#include "output.h"
#include "pmpi.h"
#include "texts.h"

enum { LONGEST_NAME = 48 };
enum { ANY = -1, NOBODY = -2, ABSENT = -3 }; // in place of a rank, a tag or a size

struct comm {
    atomic_int references; // the attribute's, and those of calls and requests
    int rank, size, remote_size, lowest;
    int children, windows, files, persistent_collectives; // how many were made from it
    struct neighbours *neighbours;                        // once a collective has needed them
    bool foreign;                                         // some members belong to another job
    struct read_mark split_read;                          // of a file, between the two calls
    char name[LONGEST_NAME + 32];
    const struct text *text; // of the name
    int members[];           // then the remote ones
};

extern struct comm *world;

SHARED struct comm *retain(struct comm *c);
SHARED void release(struct comm *c);

// peers_of counts the ranks that a call on the communicator can name.
SHARED int peers_of(const struct comm *c);

// translate_group gives the world ranks of a group's members.
SHARED void translate_group(MPI_Group group, int size, int *members);

SHARED int world_rank(const struct comm *c, int rank);

// begin_entry starts a communicator's entry in the meta file, if that is this rank's job.
SHARED bool begin_entry(struct draft *entry, const struct comm *c, const struct comm *parent);

// christen_child names the result of a call that all members of the parent make, and so count alike.
SHARED void christen_child(struct comm *c, const struct comm *parent, const char *sort, int number);

SHARED struct comm *adopt_child(MPI_Comm handle, const struct comm *parent, int number);

// next_count returns how often it has been called with a key.
SHARED int next_count(uint64_t key);

// adopt_group names a communicator that only its members make, by counting those of the same members and label.
SHARED struct comm *adopt_group(MPI_Comm handle, const struct comm *parent, uint64_t label);

SHARED struct comm *comm_of(MPI_Comm handle);

SHARED bool start_comms(void);
