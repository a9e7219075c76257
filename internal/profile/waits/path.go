package waits

import (
	"slices"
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
	p := &path{Run: r, yield: yield, ends: make([]Call, len(r.Threads))}
	c := None
	for i, t := range r.Threads {
		p.ends[i] = t.End
		if c == None || r.exit[t.End-1] > r.exit[c] {
			c = t.End - 1
		}
	}
	_, p.now = r.Span()
	for _, meeting := range slices.Backward(r.meetings) {
		last := r.groups.lastIn(meeting)
		if !p.follow(c, r.entry[last]) {
			return
		}
		c, p.now = last, min(p.now, r.entry[last])
		p.atEntry = true
	}
	p.follow(c, unknown)
}

// path is the critical path, while it is followed back.
type path struct {
	*Run
	yield func(Piece) bool
	now   time.Duration
	// atEntry means that the path starts from the entry of a meeting, which it has passed.
	atEntry bool
	// ends has, by thread, the first call that the path has left behind. It keeps a damaged trace from leading in circles.
	ends []Call
}

// follow goes back from a call until the last entry to a meeting, which is at a time. It reports false if yield does.
func (p *path) follow(c Call, until time.Duration) bool {
	for ; c != None && p.now > until; p.atEntry = false {
		thread := p.thread[c]
		p.ends[thread] = c
		piece, next := p.pieceOf(c, p.now)
		if p.isMeeting[c] && !p.atEntry && until != unknown {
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
		if next == None && c == p.Threads[thread].First {
			next = p.mainCallAt(thread, p.now)
		} else if next == None {
			next = c - 1
		}
		if next == None || p.ends[p.thread[next]] == p.Threads[p.thread[next]].First {
			break
		}
		c = min(next, p.ends[p.thread[next]]-1)
	}
	return true
}

// pieceOf returns what the path takes of a call before a time, and the cause that it moves to, if any.
func (r *Run) pieceOf(c Call, now time.Duration) (Piece, Call) {
	longWait := r.basis.length / 20
	if cause := r.cause[c]; cause != None && now > r.entry[c] && (!r.isGuessed(c) || r.Waited(c) > longWait) {
		// A poll that failed before the cause began did not hold the thread up.
		if r.entry[cause] <= r.exit[c] || !r.Places[r.place[c]].Failed {
			start := min(r.waitEnd(c), now)
			return Piece{Call: c, Start: start, InCall: now - start}, cause
		}
	}
	entry := min(r.entry[c], now)
	start := min(r.entry[c]-r.Work(c), now)
	next := None
	// The cause of a polling loop may begin between two of its polls.
	if r.Work(c) > 0 && r.cause[c-1] != None && r.Places[r.place[c-1]].Failed && r.Places[r.place[c-1]].Function == r.Places[r.place[c]].Function {
		if began := r.entry[r.cause[c-1]]; start < began && began <= entry {
			start, next = began, r.cause[c-1]
		}
	}
	return Piece{Call: c, Start: start, Work: entry - start, InCall: now - entry}, next
}

// isGuessed reports whether a call makes a communicator, window or file in a trace that does not say which.
// Its members are then only a guess. A wrong move would give all earlier time to the wrong rank, so only a long wait is worth one.
func (r *Run) isGuessed(c Call) bool {
	return r.Places[r.place[c]].Function.Makes && !r.graph.Trace().Ranks()[r.RankOf(c)].HasArguments()
}

// mainCallAt returns the call of a thread's main thread that runs at a time or follows it.
func (r *Run) mainCallAt(thread int32, now time.Duration) Call {
	main := r.ThreadsOf(r.Threads[thread].Rank)[0]
	if main == r.Threads[thread] {
		return None
	}
	i, _ := slices.BinarySearch(r.exit[main.First:main.End-1], now)
	return main.First + Call(i)
}
