package distributed

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/mpi"
)

// stamp is a send's logical time, on its way to the receive.
type stamp struct{ Receive, Time int32 }

// logicalTimes works in rounds: each process goes as far as it can, and then they trade stamps.
func (p *process) logicalTimes() []int32 {
	stamps := make([][]stamp, p.processes)
	clocks := (*graphdata.Graph)(p.draft).NewClocks(func(send int, time int32) {
		to := p.owner(p.draft.Peer(send))
		stamps[to] = append(stamps[to], stamp{p.remoteReceive[send], time})
	})
	for {
		waits := clocks.Advance()
		hasStamps := slices.ContainsFunc(stamps, func(batch []stamp) bool { return len(batch) > 0 })
		switch lowestWaiting, anyStamps := p.vote(waits, hasStamps); {
		case lowestWaiting == p.processes:
			p.remoteReceive = nil
			return clocks.Times()
		case anyStamps:
			for other, batch := range exchange(p.outward, stamps) {
				for _, s := range batch {
					clocks.Deliver(int(s.Receive), s.Time)
				}
				stamps[other] = stamps[other][:0]
			}
		case lowestWaiting == p.index:
			clocks.CutCycle()
		}
	}
}

// vote returns the lowest process with a rank that waits, or their count, and whether any has a stamp to send.
func (p *process) vote(waits, hasStamps bool) (lowestWaiting int, anyStamps bool) {
	votes := []int{p.processes, 1}
	if waits {
		votes[0] = p.index
	}
	if hasStamps {
		votes[1] = 0
	}
	mpi.Allreduce(p.comm, votes, votes, mpi.Min[int]())
	return votes[0], votes[1] == 0
}
