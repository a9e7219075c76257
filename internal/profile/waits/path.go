package waits

import (
	"sort"
	"time"
)

// Piece is the part of a call, and of the work before it, that lies on the critical path.
type Piece struct {
	Call Call
	// The work lasts from Start for Work, and InCall follows it.
	Start, Work, InCall time.Duration
}

// CriticalPath yields the pieces of the critical path, the last first. They join without gaps.
//
// The path starts where the last rank ends, and goes back along that thread. At a call
// that waited it moves to the cause. At the start of a further thread it moves to the main thread.
// It passes through the last entry to each meeting, even where the clocks say otherwise.
func (r *Run) CriticalPath(yield func(Piece) bool) {
	start, end := r.Span()
	p := &path{Run: r, yield: yield, now: end, longWait: (end - start) / 20, ends: make([]Call, len(r.Threads))}
	c := None
	for i, t := range r.Threads {
		p.ends[i] = t.End
		if c == None || r.At(t.End-1).Exit > r.At(c).Exit {
			c = t.End - 1
		}
	}
	for meeting := r.meetings - 1; meeting >= 0; meeting-- {
		last := *r.lastToMeet.At(meeting)
		if !p.follow(c, r.At(last).Entry) {
			return
		}
		c, p.now = last, min(p.now, r.At(last).Entry)
		p.atEntry = true
	}
	p.follow(c, never)
}

// path is the critical path, while it is followed back.
type path struct {
	*Run
	yield func(Piece) bool
	now   time.Duration
	// longWait is worth a move even where the cause is a guess.
	longWait time.Duration
	// atEntry means that the path starts from the entry of a meeting, which it has passed.
	atEntry bool
	// ends has, by thread, the first call that the path has left behind. It keeps a damaged trace from leading in circles.
	ends []Call
}

// follow goes back from a call until the last entry to a meeting, which is at a time. It reports false if yield does.
func (p *path) follow(c Call, until time.Duration) bool {
	for ; c != None && p.now > until; p.atEntry = false {
		x := p.At(c)
		thread := int(p.Tallies[x.Tally].Thread)
		p.ends[thread] = c
		piece, next := p.pieceOf(c, x)
		if x.is(isMeeting) && !p.atEntry && until != never {
			piece = Piece{Call: c, Start: until, InCall: p.now - until}
		}
		if piece.Start < until {
			piece.InCall = min(piece.InCall, p.now-until)
			piece.Start, piece.Work = until, p.now-until-piece.InCall
		}
		p.now = piece.Start
		if piece.Work+piece.InCall > 0 && !p.yield(piece) {
			return false
		}
		if next == None && x.is(isFirst) {
			next = p.mainCallAt(thread, p.now)
		} else if next == None {
			c--
			continue
		}
		if next == None {
			break
		}
		if thread = p.threadOf(next); p.ends[thread] == p.Threads[thread].First {
			break
		}
		c = min(next, p.ends[thread]-1)
	}
	return true
}

// pieceOf returns what the path takes of a call, and the cause that it moves to, if any.
func (p *path) pieceOf(c Call, x *Record) (Piece, Call) {
	if cause := x.Cause(); cause != None && p.now > x.Entry && (x.Wait > p.longWait || !p.isGuessed(x)) {
		// A poll that failed before the cause began did not hold the thread up.
		if !x.is(isFailed) || p.At(cause).Entry <= x.Exit {
			start := min(x.waitEnd(), p.now)
			return Piece{Call: c, Start: start, InCall: p.now - start}, cause
		}
	}
	work := p.Work(c)
	start, entry, next := min(x.Entry-work, p.now), min(x.Entry, p.now), None
	// The cause of a polling loop may begin between two of its polls.
	if work > 0 {
		if poll := p.At(c - 1); poll.is(isFailed) && poll.Wait > 0 && p.placeOf(poll).Function == p.placeOf(x).Function {
			if began := p.At(poll.Cause()).Entry; start < began && began <= entry {
				start, next = began, poll.Cause()
			}
		}
	}
	return Piece{Call: c, Start: start, Work: entry - start, InCall: p.now - entry}, next
}

func (r *Run) placeOf(x *Record) *Place { return &r.Places[r.Tallies[x.Tally].Place] }

// isGuessed reports whether a call makes a communicator, window or file in a trace that does not say which.
// Its members are then only a guess. A wrong move would give all earlier time to the wrong rank, so only a long wait is worth one.
func (r *Run) isGuessed(x *Record) bool {
	return r.placeOf(x).Function.Makes && !r.graph.Trace().Ranks()[r.Threads[r.Tallies[x.Tally].Thread].Rank].HasArguments()
}

// mainCallAt returns the call of a thread's main thread that runs at a time or follows it.
func (r *Run) mainCallAt(thread int, now time.Duration) Call {
	main := r.ThreadsOf(r.Threads[thread].Rank)[0]
	if main == r.Threads[thread] {
		return None
	}
	return main.First + sort.Search(main.End-1-main.First, func(i int) bool { return r.At(main.First+i).Exit >= now })
}
