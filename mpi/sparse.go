package mpi

import (
	"fmt"
	"slices"
	"strings"
)

// SparseTable says who sends to whom in a sparse exchange, where a rank knows
// its destinations and not its sources. It serves any number of exchanges.
//
// Cost, for m messages among all ranks: two allgathers to build, of p and m
// integers. An exchange sends the m messages, and unless it probes, allgathers m sizes.
type SparseTable struct {
	comm         *Comm
	counts       []int // the messages of each sender
	senders      blocks
	destinations []int32 // of every message, by sender
	incoming     []route
}

// route is a message to this rank: the one at an index in its sender's list.
type route struct{ source, index int }

// SparseOptions are the settings of an exchange. All ranks must give the same.
type SparseOptions struct {
	// Probe makes a receiver learn each size by a probe, and not from an allgather of all sizes.
	Probe bool
	// MaxSends is the most sends that a rank has in flight. Zero is no limit.
	MaxSends int
}

// Parcel is a message that a sparse exchange delivered.
type Parcel[T any] struct {
	Source int
	Data   []T
}

// NewSparseTable builds the table in which this rank sends one message to each
// of its destinations. These may repeat, and may include the rank itself. It is collective.
func NewSparseTable(c *Comm, destinations []int) *SparseTable {
	own := make([]int32, len(destinations))
	for i, to := range destinations {
		c.checkRank(fnAllgatherv, "in a sparse table, destination", to)
		own[i] = int32(to)
	}
	t := &SparseTable{comm: c, counts: make([]int, c.Size())}
	Allgather(c, []int{len(own)}, t.counts)
	t.senders = countedBlocks(t.counts)
	t.destinations = make([]int32, t.senders[c.Size()])
	Allgatherv(c, own, t.destinations, t.counts)
	for source := range c.Size() {
		for index, to := range block(t.destinations, t.senders, source) {
			if int(to) == c.rank {
				t.incoming = append(t.incoming, route{source, index})
			}
		}
	}
	return t
}

// String lists the table, with a line such as "0 -> 2 5" for each rank that sends.
func (t *SparseTable) String() string {
	var text strings.Builder
	for source, count := range t.counts {
		if count > 0 {
			fmt.Fprintf(&text, "%d -> %s\n", source, strings.Trim(fmt.Sprint(block(t.destinations, t.senders, source)), "[]"))
		}
	}
	return text.String()
}

// SparseExchange sends payloads[i] to the rank's destination i in the table.
// It returns what the rank received, by source and then in the order sent. It is collective.
func SparseExchange[T any](t *SparseTable, payloads [][]T, options SparseOptions) []Parcel[T] {
	c := t.comm
	destinations := block(t.destinations, t.senders, c.rank)
	c.checkLength(fnIsend, "in a sparse exchange, the list of payloads", len(payloads), len(destinations))
	if options.MaxSends < 0 {
		c.self.misuse(fnIsend, "in a sparse exchange, a limit of %d sends is negative", options.MaxSends)
	}
	var lengths []int
	if !options.Probe {
		lengths = allLengths(t, payloads)
	}
	longest := slices.Max(t.counts)
	batch := longest
	if options.MaxSends > 0 {
		batch = min(batch, options.MaxSends)
	}

	// The table tells every rank which round a message belongs to, so rounds need no barrier.
	const tag = 1 << 8 // above those of the collectives
	in := c.internal()
	parcels := make([]Parcel[T], len(t.incoming))
	rounds := map[int][]int{}
	for i, r := range t.incoming {
		rounds[r.index/batch] = append(rounds[r.index/batch], i)
	}
	for first := 0; first < longest; first += batch {
		var requests []*Request
		for i := first; i < min(first+batch, len(payloads)); i++ {
			requests = append(requests, Isend(in, payloads[i], int(destinations[i]), tag))
		}
		for _, i := range rounds[first/batch] {
			r := t.incoming[i]
			var length int
			if options.Probe {
				length = Count[T](in.Probe(r.source, tag))
			} else {
				length = lengths[t.senders[r.source]+r.index]
			}
			parcels[i] = Parcel[T]{r.source, make([]T, length)}
			requests = append(requests, Irecv(in, parcels[i].Data, r.source, tag))
		}
		if len(requests) > 0 {
			in.Waitall(requests...)
		}
	}
	return parcels
}

func allLengths[T any](t *SparseTable, payloads [][]T) []int {
	own, all := make([]int, len(payloads)), make([]int, len(t.destinations))
	for i, payload := range payloads {
		own[i] = len(payload)
	}
	Allgatherv(t.comm, own, all, t.counts)
	return all
}
