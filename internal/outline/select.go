package outline

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// stretches is the part of each rank that is being selected, as indexes of its events.
type stretches map[*trace.Rank]trace.Stretch

// add takes in the call that begins at an event.
func (all stretches) add(r *trace.Rank, event int) {
	s, found := all[r]
	if !found {
		s.First = event
	}
	all[r] = trace.Stretch{First: min(s.First, event), End: max(s.End, event+1)}
}

func (all stretches) positions() map[int]trace.Stretch {
	positions := map[int]trace.Stretch{}
	for r, s := range all {
		positions[r.Number()] = trace.Stretch{First: r.Position(s.First), End: r.Position(s.End)}
	}
	return positions
}

// SelectPasses returns each rank's stretch from one pass of the main loop to another, or with a last of 0 to the loop's end.
// A rank that never enters the loop gets the calls that it makes meanwhile.
func (p *Program) SelectPasses(first, last int) (map[int]trace.Stretch, error) {
	main := p.MainLoop()
	if main == nil {
		return nil, errors.New("the run has no loop, and so no passes to select")
	}
	kept, inLoop, most := stretches{}, map[*trace.Rank]bool{}, 0
	for k, t := range p.calls.threads {
		counter, from, to := main.Counter(), -1, -1
		for event, step := range p.callsOf(k) {
			pass := counter.Next(step)
			if last > 0 && pass > last {
				break
			}
			if pass >= first {
				if to = event; from < 0 {
					from = event
				}
			}
		}
		if from >= 0 {
			kept.add(t.rank, from)
			kept.add(t.rank, to)
		}
		inLoop[t.rank], most = inLoop[t.rank] || counter.passes > 0, max(most, counter.passes)
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("the main loop has %s, so there is no pass %d", words.Count(most, "pass"), first)
	}
	kept.addMeanwhile(slices.DeleteFunc(slices.Clone(p.calls.trace.Ranks()), func(r *trace.Rank) bool { return inLoop[r] }))
	return kept.positions(), nil
}

// addMeanwhile gives further ranks their calls that end while the stretches last.
func (all stretches) addMeanwhile(ranks []*trace.Rank) {
	from, until := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
	for r, s := range all {
		start, _ := r.Times(s.First)
		_, end := r.Times(s.End - 1)
		from, until = min(from, start), max(until, end)
	}
	for _, r := range ranks {
		endsAfter := func(t time.Duration) int {
			return sort.Search(r.Len(), func(event int) bool { _, end := r.Times(event); return end > t })
		}
		if s := (trace.Stretch{First: endsAfter(from), End: endsAfter(until)}); s.First < s.End {
			all[r] = s
		}
	}
}

// SelectEntries returns each rank's stretch from one entry to a function or line up to another, as the stacks show them.
//
// No stack shows that a function returns if it is called again at once. So each pass of the main loop counts as an entry,
// unless the function is seen to hold that loop.
func (p *Program) SelectEntries(b trace.Between) (map[int]trace.Stretch, error) {
	main, marks := p.MainLoop(), p.markSteps(b.Marker)
	byPass := main != nil && !holds(marks, main)
	kept, most := stretches{}, 0
	for k, t := range p.calls.threads {
		counter, entries, previous, previousPass, from, to := main.Counter(), 0, mark{}, 0, -1, -1
		for event, step := range p.callsOf(k) {
			own, pass := marks[step], counter.Next(step)
			if own.isUnknown {
				own = previous
			}
			if own.isInside && (!previous.isInside || own.callers != previous.callers || own.isCall || byPass && pass != previousPass && previousPass > 0) {
				entries++
			}
			if b.Last > 0 && entries >= b.Last {
				break
			}
			if entries >= b.First {
				if to = event; from < 0 {
					from = event
				}
			}
			previous, previousPass = own, pass
		}
		if from >= 0 {
			kept.add(t.rank, from)
			kept.add(t.rank, to)
		}
		most = max(most, entries)
	}
	if most < b.First {
		return nil, fmt.Errorf("the marker %q occurs %d times on a rank at most, so the window never opens", b.Marker, most)
	}
	if len(kept) == 0 {
		return nil, errors.New("the selection holds no event")
	}
	return kept.positions(), nil
}

// mark is what a step's stack shows of a marker.
type mark struct {
	isInside bool
	// isUnknown means that the stack may have been cut short of the marker, and isCall that the marker is the step's own line.
	isUnknown, isCall bool
	// frame is the marker's, and callers stands for those beyond it if they are whole.
	frame   trace.Frame
	callers string
}

func (p *Program) markSteps(marker string) []mark {
	t, marks, callees := p.calls.trace, make([]mark, p.Len()), map[trace.Frame]bool{}
	name, _, _ := strings.Cut(marker, "←")
	for step := range marks {
		_, site := p.Place(step)
		if !t.SiteIsIn(site, marker) {
			continue
		}
		frames := t.Stack(site)
		at := max(0, slices.IndexFunc(frames, func(f trace.Frame) bool { return f.IsCalled(name) }))
		marks[step] = mark{isInside: true}
		if len(frames) == 0 {
			continue
		}
		marks[step].frame = frames[at].Place()
		marks[step].isCall = at == 0 && (frames[0].Function == "" || !frames[0].Scope().IsCalled(name))
		if p.FromStacks() {
			places := p.placesOf(step)
			marks[step].callers = fmt.Sprint(places[1+slices.Index(places, marks[step].frame):])
		}
		for _, f := range frames[:at] {
			callees[f.Scope()] = true
		}
	}
	for step := range marks {
		_, site := p.Place(step)
		if frames := t.Stack(site); !p.FromStacks() && !marks[step].isInside && len(frames) > 0 {
			marks[step].isUnknown = callees[frames[len(frames)-1].Scope()]
		}
	}
	return marks
}

// holds reports whether all of a loop is within the marker, which also makes a call just before or after it from another place.
func holds(marks []mark, loop *MainLoop) bool {
	within := marks[loop.First:loop.End]
	if slices.ContainsFunc(within, func(m mark) bool { return !m.isInside && !m.isUnknown }) {
		return false
	}
	return slices.ContainsFunc([]int{loop.First - 1, loop.End}, func(step int) bool {
		if step < 0 || step >= len(marks) || !marks[step].isInside {
			return false
		}
		// A frame beyond the loop's function is the same before the loop as in it.
		isInLoop := slices.ContainsFunc(within, func(m mark) bool { return m.frame == marks[step].frame })
		isAround := !slices.ContainsFunc(within, func(m mark) bool { return m.isInside && m.frame != marks[step].frame })
		return !isInLoop || isAround
	})
}
