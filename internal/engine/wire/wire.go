// Package wire carries bytes between the processes of an MPI job. It needs
// cgo and the build tag mpi; without them, Join says so.
package wire

// Job is this process's membership of an MPI job.
type Job interface {
	// Place returns this process's number and the number of processes.
	Place() (process, processes int)
	// Open returns a channel whose traffic is separate from all others. It is collective.
	Open() Channel
	// Leave is MPI_Finalize.
	Leave()
	// Abort ends every process of the job with an exit status.
	Abort(status int)
}

// MaxPacket is the most bytes in a packet.
const MaxPacket = 1 << 30

// Channel moves bytes. Its methods must be called one at a time. Bytes must stay
// untouched until their done function has been called, which only Progress does.
type Channel interface {
	// Post sends a packet, which needs no receive. Those to one process keep their order.
	Post(packet []byte, to int)
	// Collect returns a packet that has arrived, or nil.
	Collect() (packet []byte, from int)
	// Offer sends data once a process fetches it by the returned tag, which is positive.
	Offer(data []byte, to int, done func()) (tag int)
	// Fetch receives an offer of exactly the buffer's length.
	Fetch(buffer []byte, from, tag int, done func())
	// Progress finishes what it can, and counts what ended and what is left.
	Progress() (ended, pending int)
	// Close is collective, and needs nothing to be pending.
	Close()
}
