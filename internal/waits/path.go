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
func (r *Run) CriticalPath(yield func(Piece) bool) {
	// ends has, by thread, the first call that the path has left behind. It keeps a damaged trace from leading in circles.
	ends := make([]Call, len(r.Threads))
	c := None
	for i, t := range r.Threads {
		ends[i] = t.End
		if c == None || r.exit[t.End-1] > r.exit[c] {
			c = t.End - 1
		}
	}
	start, now := r.Span()
	longWait := (now - start) / 20
	for c != None {
		thread := r.thread[c]
		first := r.Threads[thread].First
		ends[thread] = c
		piece, next := r.pieceOf(c, now, longWait)
		now = piece.Start
		if piece.Work+piece.InCall > 0 && !yield(piece) {
			return
		}
		if next == None && c == first {
			next = r.mainCallAt(thread, now)
		} else if next == None {
			next = c - 1
		}
		if next == None || ends[r.thread[next]] == r.Threads[r.thread[next]].First {
			return
		}
		c = min(next, ends[r.thread[next]]-1)
	}
}

// pieceOf returns what the path takes of a call before a time, and the cause that it moves to, if any.
func (r *Run) pieceOf(c Call, now, longWait time.Duration) (Piece, Call) {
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
