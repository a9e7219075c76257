package distributed

import "github.com/tracecomp/tracecomp/mpi"

// offsets returns where each process's items start among those of all, and then their total.
func (p *process) offsets(count int) []int {
	offsets := make([]int, p.processes+1)
	mpi.Allgather(p.comm, []int{count}, offsets[1:])
	for i := range p.processes {
		offsets[i+1] += offsets[i]
	}
	return offsets
}

// allgather returns what each process gave.
func (p *process) allgather(own []byte) [][]byte {
	offsets, counts := p.offsets(len(own)), make([]int, p.processes)
	all, parts := make([]byte, offsets[p.processes]), make([][]byte, p.processes)
	for i := range parts {
		parts[i] = all[offsets[i]:offsets[i+1]]
		counts[i] = len(parts[i])
	}
	mpi.Allgatherv(p.comm, own, all, counts)
	return parts
}

// teamTag is that of the messages between two processes of the team.
const teamTag = 1

// largestPart keeps a message within the size that MPI can count.
const largestPart = 1 << 30

// send ends with a part that is not full.
func (p *process) send(data []byte, to int) {
	for ; len(data) >= largestPart; data = data[largestPart:] {
		mpi.Send(p.comm, data[:largestPart], to, teamTag)
	}
	mpi.Send(p.comm, data, to, teamTag)
}

func (p *process) recv(from int) (data []byte) {
	for size := largestPart; size == largestPart; {
		size = p.comm.Probe(from, teamTag).Bytes
		data = append(data, make([]byte, size)...)
		mpi.Recv(p.comm, data[len(data)-size:], from, teamTag)
	}
	return data
}

// routes is the processes that this one sends to, for any number of exchanges.
type routes struct {
	table        *mpi.SparseTable
	destinations []int
}

func newRoutes[T any](p *process, payloads [][]T) (r routes) {
	for to, payload := range payloads {
		if len(payload) > 0 {
			r.destinations = append(r.destinations, to)
		}
	}
	r.table = mpi.NewSparseTable(p.comm, r.destinations)
	return r
}

// exchange sends each process on the routes its payload, and returns what came from each.
func exchange[T any](r routes, payloads [][]T) [][]T {
	outgoing, received := make([][]T, len(r.destinations)), make([][]T, len(payloads))
	for i, to := range r.destinations {
		outgoing[i] = payloads[to]
	}
	for _, parcel := range mpi.SparseExchange(r.table, outgoing, mpi.SparseOptions{Probe: true}) {
		received[parcel.Source] = parcel.Data
	}
	return received
}
