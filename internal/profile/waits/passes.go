package waits

import (
	"slices"
	"time"
)

// visit is some of a thread's calls within one phase.
type visit struct {
	thread int
	// work has the calls that end the suspect work, and ends those that end a pass.
	work, ends []Call
}

func (v visit) works() bool { return len(v.work) > 0 }

// findJoins marks the calls that need another rank, or that are in a collective with one.
func (r *Run) findJoins() []bool {
	joins := make([]bool, r.Calls())
	for seat, c := range r.groups.members {
		joins[c] = len(r.groups.membersOf(r.groups.groupAt[seat])) > 1
	}
	for c := range Call(r.Calls()) {
		for _, n := range r.needsOf(c) {
			joins[c] = joins[c] || n.kind != NoWait && r.RankOf(r.lastOf(n)) != r.RankOf(c)
		}
	}
	return joins
}

// joinAfter returns the place of the join that follows most of the work before some places.
func (c *comparison) joinAfter(places []bool) int {
	work := make([]time.Duration, len(places))
	for _, t := range c.Threads {
		var open time.Duration
		for call := t.First; call < t.End; call++ {
			if places[c.place[call]] {
				open += c.Work(call)
			}
			if c.joins[call] {
				work[c.place[call]] += open
				open = 0
			}
		}
	}
	return slices.Index(work, slices.Max(work))
}

// counterpartsOf returns a place for each thread. A thread that never comes by the given one
// runs another branch of the program, and gets that of its places with the same function at which it spends most time.
func (r *Run) counterpartsOf(place int) []int32 {
	places := make([]int32, len(r.Threads))
	for i, t := range r.Threads {
		places[i] = int32(place)
		if slices.Contains(r.place[t.First:t.End], int32(place)) {
			continue
		}
		spent := map[int32]time.Duration{}
		for c := t.First; c < t.End; c++ {
			if own := r.place[c]; r.Places[own].Function == r.Places[place].Function {
				spent[own] += r.exit[c] - r.entry[c]
				if spent[own] >= spent[places[i]] {
					places[i] = own
				}
			}
		}
	}
	return places
}

// findVisits returns those of the threads that have some of a suspect's work, and of the main threads of all other ranks.
func (r *Run) findVisits(threads []Thread, work []bool, ends []int32) (visits []visit) {
	visitOf := func(thread int) visit {
		v := visit{thread: thread}
		for c := threads[thread].First; c < threads[thread].End; c++ {
			if work[r.place[c]] {
				v.work = append(v.work, c)
			}
			if r.place[c] == ends[thread] {
				v.ends = append(v.ends, c)
			}
		}
		return v
	}
	for _, rank := range r.ranks {
		var own []visit
		for thread := rank.firstThread; thread < rank.endThread; thread++ {
			if threads[thread].First < threads[thread].End {
				own = append(own, visitOf(thread))
			}
		}
		if slices.ContainsFunc(own, visit.works) {
			visits = append(visits, slices.DeleteFunc(own, func(v visit) bool { return !v.works() })...)
		} else {
			visits = append(visits, own[:min(1, len(own))]...)
		}
	}
	return visits
}

// chooseEnds settles by which calls the passes are counted. The joins serve best, because the ranks
// make them together and may well skip the work. But the head of a pipeline has none.
func chooseEnds(visits []visit) {
	if slices.ContainsFunc(visits, func(v visit) bool { return v.works() && len(v.ends) == 0 }) {
		for i := range visits {
			visits[i].ends = visits[i].work
		}
	}
}

// countPasses guesses how often the program came by a place. A rank at the edge of
// a grid has fewer calls in each pass, so their numbers are multiples of the passes.
func countPasses(visits []visit) int {
	const mostCallsInPass = 16
	divisor, fewest := 0, 0
	for _, v := range visits {
		if !v.works() {
			continue
		}
		if fewest == 0 || len(v.ends) < fewest {
			fewest = len(v.ends)
		}
		for n := len(v.ends); n > 0; {
			divisor, n = n, divisor%n
		}
	}
	if divisor*mostCallsInPass < fewest {
		return fewest
	}
	return divisor
}

// endsOf returns the calls that end a pass.
func (v visit) endsOf(pass, passes int) []Call {
	return v.ends[pass*len(v.ends)/passes : (pass+1)*len(v.ends)/passes]
}

// comparePasses compares a suspect's work pass by pass. A rank that has none in a pass counts with what it did instead.
func (c *comparison) comparePasses(threads []Thread, visits []visit) {
	calls := 0
	for _, t := range threads {
		calls += int(t.End - t.First)
	}
	for _, own := range visits {
		c.addBlame(own.work)
	}
	chooseEnds(visits)
	// A master may have a pass for each call of a worker. Joining some keeps the time linear.
	passes := min(countPasses(visits), max(1, calls/len(visits)))
	rest, from := slices.Clone(threads), unknown
	var beside load
	for pass := range passes {
		i := c.takePass(visits, pass, passes)
		longest := &c.loads[i]
		if longest.work == 0 {
			continue
		}
		first, last := longest.calls[0], longest.calls[len(longest.calls)-1]
		from = max(from, c.entry[first]-c.Work(first))
		until := max(from, c.entry[last])
		// The other ranks are taken to share what the longest does beside the suspect's work.
		beside.reset()
		c.takeUpTo(&beside, visits[i].endsOf(pass, passes), threads[longest.thread].First)
		shared := max(0, beside.work-longest.work)
		for i, v := range visits {
			switch own := &c.loads[i]; {
			case len(own.calls) > 0:
			case len(v.ends) > 0 && len(v.ends)%passes == 0:
				c.takeUpTo(own, v.endsOf(pass, passes), threads[v.thread].First)
				own.shrinkTo(max(0, own.work-shared))
			default:
				c.takeMeanwhile(own, &rest[v.thread], from, until)
				// The longest may have done other things too in that time.
				own.shrinkTo(scale(own.work, min(longest.work, until-from), until-from))
			}
		}
		c.compare()
		from = until
	}
}

// takePass moves the work of one pass from the visits into their loads, and returns the index of the largest.
func (c *comparison) takePass(visits []visit, pass, passes int) (longest int) {
	for i := range visits {
		own, v := &c.loads[i], &visits[i]
		own.reset()
		for v.works() && (pass == passes-1 || v.work[0] <= v.ends[(pass+1)*len(v.ends)/passes-1]) {
			own.add(v.work[0], c.Work(v.work[0]))
			v.work = v.work[1:]
		}
		if own.work > c.loads[longest].work {
			longest = i
		}
	}
	return longest
}

// takeUpTo gives a load the work before some calls of one place, back to where their thread last joined another rank.
func (c *comparison) takeUpTo(own *load, ends []Call, first Call) {
	for _, end := range ends {
		call := end
		for call > first && c.place[call-1] != c.place[end] && !c.joins[call-1] {
			call--
		}
		for ; call <= end; call++ {
			own.add(call, c.Work(call))
		}
	}
}

// takeMeanwhile gives a load its thread's work between two times, and at least the nearest call.
// It drops from rest the calls that no later time needs.
func (r *Run) takeMeanwhile(own *load, rest *Thread, from, until time.Duration) {
	for rest.First+1 < rest.End && r.exit[rest.First] <= from {
		rest.First++
	}
	for c := rest.First; c < rest.End && (c == rest.First || r.exit[c-1] < until); c++ {
		own.add(c, max(0, min(r.entry[c], until)-max(r.entry[c]-r.Work(c), from)))
	}
}
