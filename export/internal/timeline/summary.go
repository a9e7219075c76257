package timeline

import (
	"context"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Activity is what a rank does in MPI, as the timeline colours it.
type Activity uint8

// The activities. The rest of a rank's time is work.
const (
	Waiting Activity = iota
	PointToPoint
	Collective
	OtherCall
	activities
)

const (
	// mostCells bounds the rows times the bins of a summary.
	mostCells           = 1 << 19
	leastBins, mostBins = 16, 8192
	// FullBin is the value of a bin that one activity fills.
	FullBin = 50
)

// ActivityOf returns what a function's calls count as, when they are not waiting.
func ActivityOf(f *trace.Function) Activity {
	switch {
	case f.Class == trace.ClassCollective:
		return Collective
	case f.PointToPoint():
		return PointToPoint
	}
	return OtherCall
}

// Bins returns the number of equal times into which the summary cuts the run.
func (r *Run) Bins() int { return min(max(mostCells/max(len(r.rows), 1), leastBins), mostBins) }

func (r *Run) binAt(t time.Duration, bins int) float64 {
	return float64(t-r.Start) / float64(r.End-r.Start) * float64(bins)
}

// Summary returns each activity's share of each bin of each row, out of FullBin. It is ordered by row, activity and bin.
func (r *Run) Summary(ctx context.Context) ([]byte, error) {
	size := int(activities) * r.Bins()
	summary := make([]byte, len(r.rows)*size)
	return summary, pool.Each(ctx, len(r.rows), func(i int) error {
		for cell, share := range r.sharesOf(r.rows[i]) {
			summary[i*size+cell] = byte(math.Round(share * FullBin))
		}
		return nil
	})
}

func (r *Run) sharesOf(row waits.Thread) []float64 {
	bins := r.Bins()
	shares := make([]float64, int(activities)*bins)
	add := func(a Activity, from, until time.Duration) {
		left, right := r.binAt(from, bins), r.binAt(until, bins)
		for bin := max(int(left), 0); float64(bin) < right && bin < bins; bin++ {
			shares[int(a)*bins+bin] += min(right, float64(bin+1)) - max(left, float64(bin))
		}
	}
	rank := r.ranks[row.Rank]
	for c := row.First; c < row.End; c++ {
		x := r.At(c)
		if rank.HasStatus(trace.Blocked) && r.isStuck(row.Rank, c) {
			add(Waiting, x.Entry, r.End)
			break
		}
		add(Waiting, x.Entry, x.Entry+x.Wait)
		add(ActivityOf(rank.Function(int(x.Event))), x.Entry+x.Wait, x.Exit)
	}
	return shares
}

func (r *Run) isStuck(rank int, c waits.Call) bool {
	for event := range r.eventsOf(rank, c) {
		if r.ranks[rank].Status(event) == trace.Blocked {
			return true
		}
	}
	return false
}
