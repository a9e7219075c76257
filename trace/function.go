package trace

import (
	"iter"
	"strings"
	"sync"
)

// Function is what is known about an MPI function.
type Function struct {
	// Name is the C name, or for ClassUnknown the name as it was given.
	Name  string
	Class Class
	// Flow is the way a collective's data moves.
	Flow Flow
	// UnevenResults means that a member's result may be empty although its share is not.
	UnevenResults bool
	// Neighbors means that the collective's partners are the neighbours in its communicator's topology.
	Neighbors bool
	// NonBlocking means that the call returns without waiting for another rank.
	NonBlocking bool
	// Synchronous means that a send ends only once its receive is posted.
	Synchronous bool
	// Buffered means that a send ends without its receive, whatever its size.
	Buffered bool
	// Ready means that a send's receive must have been posted before it starts.
	Ready bool
	// Chooses means that the call completes whichever requests are ready first.
	Chooses bool
	// Peeks means that the call tests requests and leaves them alive, as MPI_Request_get_status does.
	// An event of kind Recv in such a call completes the receive all the same.
	Peeks bool

	// On says what the Comm of the call's event is.
	On Object
	// Joint means that all members of the event's Comm must make the call, in the same order,
	// although it is not of ClassCollective and has no vertex by default.
	Joint bool
	// HearsAll means that a Joint call's result depends on what every member passes.
	HearsAll bool
	// Makes means that the call makes a communicator, window or file, which its Arguments name.
	// Frees means that it frees its event's Comm.
	Makes, Frees bool
	// Reads and Writes say which way data moves between the caller and a window or file.
	Reads, Writes bool
	// Epoch is the call's part in one-sided synchronisation.
	Epoch Epoch
}

// Epoch is a call's part in one-sided synchronisation.
type Epoch uint8

// The parts.
const (
	EpochNone     Epoch = iota
	EpochFence          // ends one epoch of all members, and begins the next
	EpochLock           // MPI_Win_lock and MPI_Win_lock_all
	EpochUnlock         // MPI_Win_unlock and MPI_Win_unlock_all
	EpochFlush          // completes accesses within a lock's epoch
	EpochStart          // opens access to the Group of its Arguments
	EpochComplete       // ends what EpochStart began
	EpochPost           // exposes the window to the Group of its Arguments
	EpochWait           // ends what EpochPost began: MPI_Win_wait, or an MPI_Win_test that did not fail
)

// Class groups functions by what they do.
type Class uint8

// The classes. More may be added.
const (
	ClassUnknown      Class = iota // not in the table
	ClassLocal                     // none of the following
	ClassInit                      // MPI_Init, MPI_Init_thread
	ClassFinalize                  // MPI_Finalize
	ClassCollective                // blocking or not; see Flow
	ClassCommunicator              // creates or frees a communicator
	ClassOneSided                  // MPI_Put, MPI_Get and the like
	ClassSend                      // sends of every mode
	ClassRecv                      // MPI_Recv, MPI_Irecv
	ClassSendrecv                  // sends and receives in one call
	ClassPrepareSend               // MPI_Send_init and the like
	ClassPrepareRecv               // MPI_Recv_init and the like
	ClassStart                     // starts persistent requests
	ClassComplete                  // waits, tests and MPI_Mrecv
	ClassProbe                     // looks for a message
	ClassFree                      // MPI_Request_free
)

// Flow is the way a collective's data moves, and so who must wait for whom.
type Flow uint8

// The flows.
const (
	FlowNone     Flow = iota // not a collective
	FlowFromRoot             // bcast, scatter
	FlowToRoot               // reduce, gather
	FlowAllToAll             // every member needs data from every other
	FlowBarrier              // no data, but every member waits for all
	FlowPrefix               // scans: a member needs those before it
	FlowSparse               // the arguments decide: alltoallv, neighbourhood collectives
)

// Rooted reports whether the function is a collective with a root.
func (f Function) Rooted() bool { return f.Flow == FlowFromRoot || f.Flow == FlowToRoot }

// HasTarget reports whether the function accesses, locks or flushes the window of one rank, which is its event's Peer.
func (f Function) HasTarget() bool {
	passive := f.Epoch == EpochLock || f.Epoch == EpochUnlock || f.Epoch == EpochFlush
	return f.Class == ClassOneSided || passive && !strings.HasSuffix(f.Name, "_all")
}

// HasEqualShares reports whether the function is a collective in which every member's share has the same size.
func (f Function) HasEqualShares() bool {
	return f.Class == ClassCollective && f.Flow != FlowSparse && !strings.HasSuffix(f.Name, "v")
}

// HasOneSignature reports whether the function is a collective with one type for what it sends and what it receives.
func (f Function) HasOneSignature() bool {
	name := strings.ToLower(f.Name)
	return f.Class == ClassCollective && (f.Flow == FlowPrefix || strings.Contains(name, "reduce") || strings.Contains(name, "bcast"))
}

// Product returns what the function makes, if Makes is set.
func (f Function) Product() Object {
	switch {
	case strings.HasPrefix(f.Name, "MPI_Win_"):
		return ObjectWindow
	case strings.HasPrefix(f.Name, "MPI_File_"):
		return ObjectFile
	}
	return ObjectComm
}

// PointToPoint reports whether the function starts, looks for or completes messages.
func (f Function) PointToPoint() bool { return f.Class >= ClassSend && f.Class <= ClassFree }

// Functions yields every function of the table.
func Functions() iter.Seq[Function] {
	return func(yield func(Function) bool) {
		for _, row := range functionTable {
			for name := range strings.FieldsSeq(row.names) {
				f := row.like
				f.Name = "MPI_" + name
				if !yield(f) {
					return
				}
			}
		}
	}
}

var functionsByStem = sync.OnceValue(func() map[string]Function {
	byStem := map[string]Function{}
	for f := range Functions() {
		byStem[strings.ToLower(strings.TrimPrefix(f.Name, "MPI_"))] = f
	}
	return byStem
})

// Lookup finds a function by any of its spellings: "MPI_Isend", "isend",
// "PMPI_Isend", "MPI_Isend_c", or Fortran's "mpi_isend_" and "mpi_isend_f08_".
// Any other name comes back unchanged, with ClassUnknown.
func Lookup(name string) Function {
	stem := strings.TrimRight(strings.ToLower(name), "_")
	for _, prefix := range []string{"pmpi_", "mpi_"} {
		stem = strings.TrimPrefix(stem, prefix)
	}
	for _, suffix := range []string{"_f08ts", "_f08", "_c"} {
		stem = strings.TrimSuffix(stem, suffix)
	}
	if f, ok := functionsByStem()[stem]; ok {
		return f
	}
	return Function{Name: name}
}
