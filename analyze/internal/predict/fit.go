package predict

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/network"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// role says what a call's time beyond its waiting consists of.
type role uint8

const (
	starting       role = iota // it only posts a receive or starts a tiny send
	awaitsSend                 // it was there before its message was sent
	awaitsPost                 // its send was there before the receive was posted
	awaitsEnvelope             // it is a probe that was there before its message was sent
	comesSecond                // a blocking send or receive whose other end was there first
	meets                      // it waited in a barrier, an allreduce or an alltoall
)

// latencies has how many pass in a call of each role, if its message is eager and if it is held.
var latencies = [meets + 1][2]float64{awaitsSend: {1, 3}, meets: {1, 3}, awaitsPost: {0, 1}, awaitsEnvelope: {1, 1}, comesSecond: {0, 2}}

// class is the calls of one role whose sizes and times each have one number of bits.
type class struct {
	role             role
	isRemote         bool
	isSynchronous    bool
	sizeBits, rounds uint8
	timeBits         uint8
}

type sums struct {
	calls, bytes int64
	time         time.Duration
}

func (s *sums) add(more sums) {
	s.calls, s.bytes, s.time = s.calls+more.calls, saturate.Add(s.bytes, more.bytes), s.time+more.time
}

// samples is the times of a run's calls, by class.
type samples struct {
	mu      sync.Mutex
	classes map[class]*sums
}

// sampler gathers the samples of some pieces.
type sampler struct {
	classes map[class]*sums
	// recent saves most lookups in classes.
	recent [256]struct {
		class class
		sums  *sums
	}
	// The rest is of the call at hand.
	flags                   flags
	isRemote                bool
	sent, received, members int64
}

func (s *sampler) add(o *operation, isRemote bool) {
	s.flags, s.isRemote = s.flags|o.flags, s.isRemote || isRemote
	switch {
	case o.is(endsReceive | probes):
		s.received = saturate.Add(s.received, o.bytes)
	case o.is(sends | endsSend):
		s.sent = saturate.Add(s.sent, o.bytes)
	case o.is(endsCollective):
		s.members = o.bytes
	}
}

func (s *sampler) endCall(x *waits.Record, f *trace.Function, share func() int64) {
	c, bytes, isSample := class{isRemote: s.isRemote, isSynchronous: s.flags&synchronous != 0}, max(s.sent, s.received), !f.NonBlocking
	switch has := func(f flags) bool { return s.flags&f != 0 }; {
	case has(unmatched):
		isSample = false
	case has(probes):
		c.role, isSample = awaitsEnvelope, isSample && x.Wait > 0
	case has(endsCollective):
		c.role, c.rounds, bytes = meets, uint8(bits.Len64(uint64(s.members-1))), share()
		isAlltoall := f.Name == "MPI_Alltoall" && s.members <= math.MaxUint8
		if isAlltoall {
			c.rounds, bytes = uint8(s.members-1), bytes/s.members
		}
		isSample = isSample && x.Wait > 0 && (f.Flow == trace.FlowBarrier || (isAlltoall || f.Name == "MPI_Allreduce") && bytes > 0)
	case has(endsReceive) && x.Kind() == waits.LateSender:
		c.role, bytes = awaitsSend, s.received
	case has(endsSend) && x.Kind() == waits.LateReceiver:
		c.role, bytes = awaitsPost, s.sent
	case x.Kind() == waits.Progress:
		c.role = comesSecond
	case has(posts|sends) && !has(endsReceive) && bytes <= waits.TinyBytes:
		isSample = f.Class != trace.ClassStart
	default:
		c.role, isSample = comesSecond, isSample && has(posts|sends)
	}
	if isSample {
		spent := x.Exit - x.Entry - x.Wait
		c.sizeBits, c.timeBits = uint8(bits.Len64(uint64(bytes))), uint8(bits.Len64(uint64(spent)))
		s.sumsOf(c).add(sums{1, bytes, spent})
	}
	s.flags, s.isRemote, s.sent, s.received = 0, false, 0, 0
}

func (s *sampler) sumsOf(c class) *sums {
	recent := &s.recent[c.timeBits+c.sizeBits*11+uint8(c.role)*53]
	if recent.sums == nil || recent.class != c {
		if s.classes == nil {
			s.classes = map[class]*sums{}
		}
		recent.class, recent.sums = c, sumsIn(s.classes, c)
	}
	return recent.sums
}

func sumsIn(classes map[class]*sums, c class) *sums {
	if classes[c] == nil {
		classes[c] = new(sums)
	}
	return classes[c]
}

func (all *samples) take(s *sampler) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for c, own := range s.classes {
		if own.calls > 0 {
			sumsIn(all.classes, c).add(*own)
			*own = sums{}
		}
	}
}

// group is the classes that differ only in their times, the fastest first.
type group struct {
	class
	byTime []sums
}

func (all *samples) groups() (groups []group) {
	key := func(c class) int {
		k := int(c.role)<<24 | int(c.sizeBits)<<16 | int(c.rounds)<<8 | int(c.timeBits)
		if c.isRemote {
			k |= 1 << 30
		}
		if c.isSynchronous {
			k |= 1 << 29
		}
		return k
	}
	for _, c := range slices.SortedFunc(maps.Keys(all.classes), func(a, b class) int { return key(a) - key(b) }) {
		if len(groups) == 0 || key(groups[len(groups)-1].class)>>8 != key(c)>>8 {
			groups = append(groups, group{class: c})
		}
		last := &groups[len(groups)-1]
		last.byTime = append(last.byTime, *all.classes[c])
	}
	return groups
}

func (g *group) total(upTo time.Duration) (total sums) {
	for _, s := range g.byTime {
		if s.time/time.Duration(s.calls) <= upTo {
			total.add(s)
		}
	}
	return total
}

// quantile returns about the time within which a share of the calls ended.
func (g *group) quantile(share float64) (t time.Duration) {
	left := share * float64(g.total(math.MaxInt64).calls)
	for i := 0; left > 0; i++ {
		t, left = g.byTime[i].time/time.Duration(g.byTime[i].calls), left-float64(g.byTime[i].calls)
	}
	return t
}

// typical leaves out the calls that something else than the network held up.
func (g *group) typical() sums {
	const outlier = 8
	return g.total(outlier * min(g.quantile(0.5), network.EndOfTime/outlier))
}

// Fit returns the network that suits the run's messages between hosts, or else those within one.
// What they do not show is as in a default. It reports false if they show nothing.
func (r *Run) Fit(isRemote bool, m network.Model) (network.Model, bool) {
	groups := r.samples.groups()
	var starts sums
	var calls [meets + 1]int64
	for _, g := range groups {
		if calls[g.role] += g.typical().calls; g.role == starting {
			starts.add(g.typical())
		}
	}
	if starts.calls > 0 {
		m.Overhead = starts.time / time.Duration(starts.calls)
	}
	// How many latencies a collective takes is a guess, so collectives count only in a run that has little else.
	const littleElse = 20
	byCollectives := calls[meets] > littleElse*(calls[awaitsSend]+calls[awaitsPost]+calls[awaitsEnvelope])
	onHosts := slices.ContainsFunc(groups, func(g group) bool { return g.isRemote })
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.role == starting || g.role != meets && g.isRemote != isRemote })
	m.Jitter, m.EagerLimit = 0, r.eagerLimit(groups, m.EagerLimit)

	var e, tiny equations
	for _, g := range groups {
		s := g.typical()
		bytes, spent := float64(s.bytes)/float64(s.calls), float64(s.time)/float64(s.calls)
		hops, steps := latencies[g.role][0], float64(max(g.rounds, 1))
		if g.isSynchronous || bytes > float64(m.EagerLimit) {
			hops = latencies[g.role][1]
			if g.role == awaitsEnvelope {
				bytes = 0
			}
		}
		if hops == 0 || spent == 0 {
			continue
		}
		travel, weight := max(0, spent-steps*float64(m.Overhead)), float64(s.calls)/spent
		if g.role != meets || byCollectives {
			e.add(hops*steps, bytes*steps, travel, weight)
		}
		if bytes <= waits.TinyBytes && (g.role != meets || isRemote == onHosts) {
			tiny.add(hops*steps, 0, travel, weight)
		}
	}
	if e.hh == 0 {
		e = tiny
	}
	if e.hh == 0 {
		return m, false
	}
	latency, perByte := e.solve(1e9 / cmp.Or(m.Bandwidth, math.Inf(1)))
	// Large messages may hide the latency. It is at least that of tiny ones, and it is not nothing.
	var least float64
	if tiny.hh > 0 {
		least = tiny.ht / tiny.hh
	} else if latency < 1 {
		least = float64(m.Latency)
	}
	if least > latency && e.largest > waits.TinyBytes && e.bt > e.hb*least {
		latency, perByte = least, (e.bt-least*e.hb)/e.bb
	}
	m.Latency, m.Bandwidth = min(time.Duration(math.Round(latency)), time.Hour), 0
	if perByte > 0 {
		m.Bandwidth = max(math.Round(1e9/perByte), 1)
	}
	return m, true
}

// eagerLimit lies between the largest send that did not wait for a late receiver, and the smallest beyond it that did.
func (r *Run) eagerLimit(groups []group, limit int) int {
	for _, g := range groups {
		if s := g.total(math.MaxInt64); g.role == awaitsPost && !g.isSynchronous && s.bytes/s.calls > max(r.LargestEager, waits.TinyBytes) {
			limit = min(limit, 1<<(bits.Len64(uint64(s.bytes/s.calls-1))-1))
		}
	}
	return max(limit, int(r.LargestEager))
}

// equations are those of least squares for time = hops × latency + bytes × time per byte.
// With weights of calls over time, the fit keeps the total time.
type equations struct {
	hh, hb, bb, ht, bt float64
	largest            float64 // bytes
}

func (e *equations) add(hops, bytes, time, weight float64) {
	e.hh, e.hb, e.bb = e.hh+weight*hops*hops, e.hb+weight*hops*bytes, e.bb+weight*bytes*bytes
	e.ht, e.bt, e.largest = e.ht+weight*hops*time, e.bt+weight*bytes*time, max(e.largest, bytes)
}

// solve takes the usual time per byte if the sizes are too much alike to tell it from the latency.
func (e *equations) solve(usualPerByte float64) (latency, perByte float64) {
	const leastSpread = 0.05
	if determinant := e.hh*e.bb - e.hb*e.hb; determinant > leastSpread*e.hh*e.bb && e.largest > waits.TinyBytes {
		perByte = (e.hh*e.bt - e.hb*e.ht) / determinant
	}
	if perByte <= 0 {
		perByte = usualPerByte
	}
	if e.bb > 0 {
		perByte = min(perByte, e.bt/e.bb) // or the latency would be negative
	}
	return max(0, (e.ht-perByte*e.hb)/e.hh), perByte
}

// Stalls returns the time in calls that took far longer than on any network, and than others like them.
// That is what ranks do that share cores.
func (r *Run) Stalls() (stalled time.Duration) {
	const fastShare, beyondFast = 0.02, 10
	for _, g := range r.samples.groups() {
		fast := g.quantile(fastShare)
		for _, s := range g.byTime {
			if waits.IsSlowerThanAnyNetwork(int(s.calls), s.bytes, s.time) && s.time/time.Duration(s.calls)/beyondFast > fast {
				stalled += s.time
			}
		}
	}
	return stalled
}
