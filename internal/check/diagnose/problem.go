package diagnose

import (
	"strconv"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// The kinds of problem and warning. graph.ProblemKind describes them.
const (
	UnmatchedSend      = "unmatched_send"
	UnmatchedReceive   = "unmatched_receive"
	PendingRequest     = "pending_request"
	CollectiveMismatch = "collective_mismatch"
	WaitCycle          = "wait_cycle"
	Blocked            = "blocked"
	MissingRank        = "missing_rank"
	Truncated          = "truncated"
	UncertainMatch     = "uncertain_match"
	SizeMismatch       = "size_mismatch"
	TypeMismatch       = "type_mismatch"
	EpochError         = "epoch_error"
	EarlySend          = "early_ready_send"
	FailedCall         = "failed_call"
	UnsafeBuffering    = "unsafe_buffering"
	MessageRace        = "message_race"
	Leak               = "leak"
	UnportableTag      = "unportable_tag"
)

// Cause is a reason for a problem of some kind.
type Cause struct{ Kind, Name string }

// Call is an event of a rank.
type Call struct {
	Rank  *trace.Rank
	Event int
}

// Function returns the call's function.
func (c Call) Function() *trace.Function { return c.Rank.Function(c.Event) }

// Problem is the things with one cause, at the first of them. graph.Problem describes most fields.
type Problem struct {
	Cause
	Rank, Event, Count int
	Site, Message      string
	// Function is that of the call, if the problem has one.
	Function        string
	Ranks, WaitsFor trace.RankSet
	// Against has a rank whose collective calls are at odds with those of Rank, if that is the problem.
	Against trace.RankSet
	// UnderWay means that the problem might have gone away if a rank's trace had gone on.
	UnderWay bool
	// Unrecorded means that the tracer is known to leave out what is missing here.
	Unrecorded bool
	// Fatal means that the rank failed in the call, and never returned from it.
	Fatal bool
	// NamesSite means that the message already says where its call is in the source.
	NamesSite bool
	// Cycles are calls of which each waits for the next, and the last for the first.
	Cycles [][]Call
}

// NewProblem returns a problem that stands for one call.
func NewProblem(cause Cause, at Call, message string) Problem {
	p := Problem{Cause: cause, Rank: at.Rank.Number(), Event: max(at.Rank.Position(at.Event), 0), Count: 1, Message: message}
	p.Ranks = trace.RankRange(p.Rank, p.Rank)
	if at.Event >= 0 {
		p.Site, p.Function = at.Rank.Site(at.Event), at.Function().Name
	}
	return p
}

// SetAgainst says with which rank's collective calls those of the problem's rank are at odds.
func (p *Problem) SetAgainst(rank int) {
	if p.Against.Len() == 0 {
		p.Against = trace.RankRange(rank, rank)
	}
}

// LosesEvents reports whether the problem is that some of the run is not in the trace.
func (p Problem) LosesEvents() bool { return p.Kind == MissingRank || p.Kind == Truncated }

// Merge returns the first of some problems, standing for them all.
func Merge(problems []Problem) Problem {
	all, sets := problems[0], make([]trace.RankSet, len(problems))
	all.Count, all.Cycles = 0, nil
	for i, p := range problems {
		all.Cycles = append(all.Cycles, p.Cycles...)
		all.Count, all.Fatal = all.Count+p.Count, all.Fatal || p.Fatal
		sets[i] = p.Ranks
	}
	all.Ranks = all.Ranks.Union(sets...)
	return all
}

// MergeBySite merges the problems that have the same cause, function and site.
func MergeBySite(problems []Problem) (merged []Problem) {
	alike, order := map[listKey][]Problem{}, []listKey{}
	for _, p := range problems {
		key := listKey{p.Cause, p.Function, p.Site}
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], p)
	}
	for _, key := range order {
		merged = append(merged, Merge(alike[key]))
	}
	return merged
}

// List gathers problems, and merges those with the same cause, function and site. The zero value is empty.
type List struct {
	keys     []listKey
	problems []Problem
	ranks    [][]int
	places   map[listKey]int
}

type listKey struct {
	cause    Cause
	function string
	site     string
}

// Add counts a problem. It calls describe only for the first of those that it merges.
// The result is valid until the next call.
func (l *List) Add(cause Cause, at Call, describe func() string) *Problem {
	key := listKey{cause, at.Function().Name, at.Rank.Site(at.Event)}
	place, known := l.places[key]
	if !known {
		l.begin(key, NewProblem(cause, at, describe()), []int{at.Rank.Number()})
		return &l.problems[len(l.problems)-1]
	}
	l.problems[place].Count++
	if ranks := l.ranks[place]; ranks[len(ranks)-1] != at.Rank.Number() {
		l.ranks[place] = append(ranks, at.Rank.Number())
	}
	return &l.problems[place]
}

func (l *List) begin(key listKey, p Problem, ranks []int) {
	if l.places == nil {
		l.places = map[listKey]int{}
	}
	l.places[key] = len(l.problems)
	l.keys, l.problems, l.ranks = append(l.keys, key), append(l.problems, p), append(l.ranks, ranks)
}

// Problems returns the merged problems, in the order in which they were first added.
func (l *List) Problems() []Problem {
	for i, ranks := range l.ranks {
		l.problems[i].Ranks = trace.NewRankSet(ranks...)
	}
	return l.problems
}

// Name returns a call's function with its place in the source, such as "MPI_Send (main, ring.c:12)".
func Name(t *trace.Trace, c Call) string { return c.Function().Name + Place(t, c) }

// Place returns a call's place in the source, after a space and in brackets, or nothing if the trace has none.
func Place(t *trace.Trace, c Call) string {
	if site := c.Rank.Site(c.Event); site != "" {
		return " (" + SiteText(t, site) + ")"
	}
	return ""
}

// SiteText returns a site as a sentence shows it.
func SiteText(t *trace.Trace, site string) string {
	const room = 100
	return words.ShortenSite(t.SiteText(site), room)
}

// On returns words such as " on communicator c3" for a call, and nothing for one on the world.
func On(t *trace.Trace, c Call) string {
	comm := t.Comms()[c.Rank.Comm(c.Event)]
	switch {
	case comm.Name == trace.World:
		return ""
	case comm.Path != "":
		return " on file " + comm.Path
	}
	return " on " + comm.Object.String() + " " + comm.Name
}

// Tag returns words such as "tag 7".
func Tag(tag int) string {
	if tag == trace.AnyTag {
		return "any tag"
	}
	return "tag " + strconv.Itoa(tag)
}

// HasFinished reports whether a rank has reached MPI_Finalize.
func HasFinished(r *trace.Rank) bool {
	const reach = 64 // little can come after it
	for i := 0; r != nil && i < min(reach, r.Len()); i++ {
		if r.Function(r.Len()-1-i).Class == trace.ClassFinalize {
			return true
		}
	}
	return false
}
