package waits

import (
	"slices"
	"time"
)

// Imbalance compares the threads' work before the calls at one place, pass by pass.
type Imbalance struct {
	// Exclusive means that the trouble is not that the work is uneven, but that most threads have none of it.
	Exclusive bool
	// Removed cuts each thread's work down to that of the median thread, or to nothing if it is Exclusive.
	// Spread gives each thread an equal part instead.
	Removed, Spread Change
}

// ImbalanceAt compares the work before the calls at the marked places, of which there must be some.
func (r *Run) ImbalanceAt(places []bool) Imbalance {
	visits := r.visitsTo(places)
	count := 0
	for _, calls := range visits {
		count += len(calls)
	}
	uneven := Imbalance{Removed: Change{Work: make([]Adjustment, 0, count)}, Spread: Change{Work: make([]Adjustment, 0, count)}}
	var longest, beyondMedian time.Duration
	work, sorted := make([]time.Duration, len(visits)), make([]time.Duration, len(visits))
	passes := countPasses(visits)
	for pass := range passes {
		var total time.Duration
		for i, calls := range visits {
			work[i] = r.workBefore(partOf(calls, pass, passes))
			total += work[i]
		}
		copy(sorted, work)
		slices.Sort(sorted)
		median, most := sorted[(len(sorted)-1)/2], sorted[len(sorted)-1]
		longest += most
		beyondMedian += most - median
		for i, calls := range visits {
			r.resize(&uneven.Removed, partOf(calls, pass, passes), work[i], min(work[i], median))
			r.resize(&uneven.Spread, partOf(calls, pass, passes), work[i], total/time.Duration(len(visits)))
		}
	}
	if 2*len(visits) > len(r.ranks) || 2*beyondMedian >= longest {
		return uneven
	}
	exclusive := Imbalance{Exclusive: true}
	for _, calls := range visits {
		own := r.workBefore(calls)
		r.resize(&exclusive.Removed, calls, own, 0)
		r.resize(&exclusive.Spread, calls, own, own/time.Duration(len(r.ranks))*time.Duration(len(visits)))
	}
	return exclusive
}

// visitsTo returns the calls at some places, for each thread that has any.
func (r *Run) visitsTo(places []bool) (visits [][]Call) {
	for _, t := range r.Threads {
		var calls []Call
		for i, p := range r.place[t.First:t.End] {
			if places[p] {
				calls = append(calls, t.First+Call(i))
			}
		}
		if calls != nil {
			visits = append(visits, calls)
		}
	}
	return visits
}

// countPasses guesses how often the program came by a place. A rank at the edge of
// a grid has fewer calls in each pass, so their numbers are multiples of the passes.
func countPasses(visits [][]Call) int {
	const mostCallsInPass = 16
	divisor, fewest := 0, len(visits[0])
	for _, calls := range visits {
		fewest = min(fewest, len(calls))
		for n := len(calls); n > 0; {
			divisor, n = n, divisor%n
		}
	}
	if divisor*mostCallsInPass < fewest {
		return fewest
	}
	return divisor
}

func partOf(calls []Call, pass, passes int) []Call {
	return calls[pass*len(calls)/passes : (pass+1)*len(calls)/passes]
}

func (r *Run) workBefore(calls []Call) (total time.Duration) {
	for _, c := range calls {
		total += r.Work(c)
	}
	return total
}

// resize scales the work before some calls from one total to another.
func (r *Run) resize(change *Change, calls []Call, from, to time.Duration) {
	switch from {
	case to:
	case 0:
		change.Work = append(change.Work, Adjustment{calls[0], to})
	default:
		factor := float64(to-from) / float64(from)
		for _, c := range calls {
			if by := time.Duration(factor * float64(r.Work(c))); by != 0 {
				change.Work = append(change.Work, Adjustment{c, by})
			}
		}
	}
}
