package trace

import "github.com/tracecomp/tracecomp/internal/run/spool"

// Completion returns the index of the event that ends the non-blocking operation
// which event i starts: the one that completes, cancels or frees its request, or
// else the one that is blocked on it. It reports false if no stored event does.
//
// The first call on a rank takes time in proportion to the rank's length.
func (r *Rank) Completion(i int) (int, bool) {
	r.indexing.Do(r.indexCompletions)
	if later := int(*r.completions.At(i)); later > 0 {
		return i + later, true
	}
	return 0, false
}

func (r *Rank) indexCompletions() {
	r.completions = spool.NewColumn[int32](r.data.Events.Cache(), r.Len())
	for i := range r.Len() {
		origin := r.Origin(i)
		if origin != i && origin >= 0 && (*r.completions.At(origin) == 0 || r.Status(i) != Blocked) {
			*r.completions.Edit(origin) = int32(i - origin)
		}
		if i%spool.PageLength == 0 {
			r.completions.Trim()
		}
	}
	r.completions.Trim()
}
