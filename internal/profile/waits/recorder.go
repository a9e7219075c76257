package waits

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// recorder fills in the calls.
type recorder struct {
	*Run
	finder     *finder
	eagerLimit int64
	probed     *spool.Column[int]
	releases   releases
	// hasEpochs means that the run has locks or post-start epochs, and mayMeet that each rank has one thread.
	hasEpochs, mayMeet bool
	// isSimulated means that the run is the reference runtime's, whose transfers go on while a rank works.
	isSimulated bool
	recordings  []recording // by rank
	tallies     atomic.Int32

	// mu guards the seats.
	mu        sync.Mutex
	seating   *spool.Column[seating] // by a group's id
	seatsUsed int
}

// recording is how far a rank's calls are filled in.
type recording struct {
	reader  callReader
	threads []threadRecording
	tallies rankTallies
}

type threadRecording struct {
	next     Call
	nextNeed int
	lastExit time.Duration
	// firstPoll is the first of the failed polls since the last active call, or None.
	firstPoll Call
}

func (r *Run) record(ctx context.Context, timing *Timing) (err error) {
	g, events := r.graph, r.graph.Trace().Len()
	w := &recorder{
		Run: r, finder: newFinder(g, &timing.clock, causal.May), eagerLimit: timing.eagerLimit,
		releases:    releases{byQueue: map[*epoch.Queue][]moment{}},
		hasEpochs:   slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool { return f.Epoch > trace.EpochFence }),
		mayMeet:     !slices.ContainsFunc(r.ranks, func(own rank) bool { return own.endThread != own.firstThread+1 }),
		isSimulated: slices.ContainsFunc(g.Trace().Notes(), func(n trace.Note) bool { return n.Kind == trace.NoteSimulated }),
		recordings:  make([]recording, len(r.ranks)),
	}
	if w.probed, err = FindProbedSends(ctx, g); err != nil {
		return err
	}
	defer w.probed.Free()
	for _, t := range r.Threads {
		w.recordings[t.Rank].threads = append(w.recordings[t.Rank].threads, threadRecording{next: t.First, nextNeed: t.First, firstPoll: None})
	}
	r.calls, r.lastToMeet = spool.NewColumn[Record](g.Cache(), events), spool.NewColumn[Call](g.Cache(), g.Collectives())
	r.needs, w.seating = newStoredNeeds(g), spool.NewColumn[seating](g.Cache(), 2*events)
	defer w.seating.Free()
	err = engine.Walk(ctx, g, func(s *recordScratch, p engine.Piece) {
		own := &w.recordings[p.Rank]
		own.tallies.begin(p, &s.recent)
		own.reader.read(&timing.clock, p, &s.call, func() { w.add(own, &s.call) })
	}, r.calls, r.lastToMeet, r.needs.list, r.needs.seats, w.seating)
	w.listTallies()
	return err
}

type recordScratch struct {
	call   call
	recent recentTallies
}

func (w *recorder) add(own *recording, c *call) {
	t := &own.threads[c.thread]
	x := w.calls.Edit(t.next)
	x.Entry, x.Exit, x.Event = c.entry, c.exit, int32(c.first)
	if t.next == w.Threads[w.ranks[c.rank].firstThread+c.thread].First {
		x.bits, t.lastExit = isFirst, c.entry
	}
	x.Tally = w.count(&own.tallies, c, c.entry-t.lastExit)
	afterRoot := w.findAllNeeds(c, x)
	if cause := c.chooseCause(); cause != nil {
		w.setWait(x, c.rank, cause.last, cause.kind)
		if afterRoot > 0 {
			w.ranks[c.rank].waits[LateBroadcast] -= afterRoot
			w.ranks[c.rank].waits[OtherCollective] += afterRoot
		}
	}
	if !w.isSimulated && (len(c.needs) > 0 || c.function.Class == trace.ClassComplete) {
		w.awaitProgress(c, x, t.firstPoll)
	}
	if len(c.needs) > 0 && (!w.forModel || isBeyondModel(c.function)) {
		w.storeNeeds(c, x, &t.nextNeed)
	}
	if c.isActive() {
		x.bits |= isActive
		if t.firstPoll != None {
			w.endLoop(c, t)
		}
	} else if c.failed {
		x.bits |= isFailed
		if t.firstPoll == None {
			t.firstPoll = t.next
		}
	}
	t.next, t.lastExit = t.next+1, c.exit
}

// findAllNeeds also marks a call that is in a collective. It returns the result of addRelay.
func (w *recorder) findAllNeeds(c *call, x *Record) (afterRoot time.Duration) {
	f := w.finder
	f.findNeeds(c, 0)
	if f.addJoint(c) > 1 {
		x.bits |= isJoin
	}
	if c.function.Class == trace.ClassProbe && len(c.needs) == 0 {
		f.addProbed(c, w.probed)
	}
	f.settleNeeds(c, w.eagerLimit)
	if w.hasEpochs && c.function.On == trace.ObjectWindow && len(c.needs) == 0 {
		f.addWindowNeeds(c, &w.releases)
	}
	for i := range c.rows {
		if c.rows[i].kind() != trace.Collective {
			continue
		}
		v, isVertex := w.graph.VertexFrom(c.rank, c.first+i)
		if !isVertex {
			continue
		}
		if m, isMember := w.graph.MembershipOf(v); isMember && m.Size > 1 {
			x.bits |= isJoin | isCollective
			afterRoot = f.addRelay(c, m)
		}
	}
	if w.mayMeet && len(c.needs) == 1 && c.needs[0].group != nil && w.isMeeting(c.needs[0].group) {
		x.bits |= isMeeting
		if c.rank == 0 {
			last := lastOf(c.needs[0].group.members)
			*w.lastToMeet.Edit(w.meetings) = w.CallOf(last.Rank, last.Event)
			w.meetings++
		}
	}
	return afterRoot
}

func (w *recorder) setWait(x *Record, rank int, cause moment, kind Kind) {
	x.Wait = min(cause.entry, x.Exit) - x.Entry
	x.setCause(w.CallOf(cause.Rank, cause.Event), kind)
	w.ranks[rank].waits[kind] += x.Wait
}

// awaitProgress adds a wait for progress to what a call has waited already. The longer of the two names its kind.
// A test only gets the need, for which the failed polls before it then wait.
func (w *recorder) awaitProgress(c *call, x *Record, firstPoll Call) {
	since := c.entry
	if c.function.NonBlocking && firstPoll != None {
		since = w.At(firstPoll).Entry
	}
	cause := w.finder.addProgress(c, since, w.eagerLimit)
	if cause == nil || c.function.NonBlocking {
		return
	}
	kind, more := x.Kind(), cause.entry-x.waitEnd()
	if more > x.Wait {
		kind = Progress
	}
	x.Wait += more
	x.setCause(w.CallOf(cause.Rank, cause.Event), kind)
	w.ranks[c.rank].waits[Progress] += more
}

// endLoop lets the failed polls before a call wait for the last entry that this one needs.
func (w *recorder) endLoop(end *call, t *threadRecording) {
	awaited := end.lastNeed()
	for c := t.firstPoll; awaited != nil && c < t.next && w.At(c).Entry < awaited.last.entry; c++ {
		poll := w.At(c)
		if kind := kindOfPoll(end.events.Function(int(poll.Event)), end.function); poll.is(isFailed) && poll.Exit > poll.Entry && kind != NoWait {
			w.setWait(w.calls.Edit(c), end.rank, awaited.last, kind)
		}
	}
	t.firstPoll = None
}
