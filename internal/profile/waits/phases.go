package waits

import "slices"

// phases yields each thread's calls after one meeting, up to and with the next. It reuses the list.
func (r *Run) phases(yield func(phase int, threads []Thread) bool) {
	threads := slices.Clone(r.Threads)
	for phase, group := range r.meetings {
		for thread, c := range r.groups.inCallOrder[r.groups.firstSeat[group]:r.groups.firstSeat[group+1]] {
			threads[thread].End = max(threads[thread].First, c+1) // a damaged trace may have its meetings out of order
		}
		if !yield(phase, threads) {
			return
		}
		for i := range threads {
			threads[i].First = threads[i].End
		}
	}
	for i := range threads {
		threads[i].End = r.Threads[i].End
	}
	yield(len(r.meetings), threads)
}

// Culprit is the place whose work has the most blame in a phase.
type Culprit struct {
	// Place is negative if no work has any.
	Place int
	// Rest is the blame of the phase's other work.
	Rest float64
}

// Culprits returns that of each phase.
func (r *Run) Culprits(blame *Blame) (culprits []Culprit) {
	byPlace := make([]float64, len(r.Places))
	for _, threads := range r.phases {
		culprit, most, all := -1, 0.0, 0.0
		for _, t := range threads {
			for c := t.First; c < t.End; c++ {
				place := r.place[c]
				byPlace[place] += blame.Before[c]
				all += blame.Before[c]
				if byPlace[place] > most {
					culprit, most = int(place), byPlace[place]
				}
			}
		}
		for _, t := range threads {
			for _, place := range r.place[t.First:t.End] {
				byPlace[place] = 0
			}
		}
		culprits = append(culprits, Culprit{culprit, all - most})
	}
	return culprits
}
