package trace

// Completion returns the index of the event that ends the non-blocking operation
// which event i starts: the one that completes, cancels or frees its request, or
// else the one that is blocked on it. It reports false if no stored event does.
//
// The first call on a rank takes time and memory in proportion to the rank's length.
func (r *Rank) Completion(i int) (int, bool) {
	r.indexing.Do(r.indexCompletions)
	end := int(r.completions[i])
	return end, end > 0
}

func (r *Rank) indexCompletions() {
	r.completions = make([]int32, r.Len())
	for i := range r.Len() {
		origin := r.Origin(i)
		if origin != i && origin >= 0 && (r.completions[origin] == 0 || r.Status(i) != Blocked) {
			r.completions[origin] = int32(i)
		}
	}
}
