package otf2

import "github.com/tracecomp/tracecomp/trace"

// losses has a bit for each kind of thing that an archive lacks.
type losses uint

const (
	lostWildcards losses = 1 << iota
	lostProbes
	lostRepeats
	lostAccesses
	lostNeighbours
	lostSides
	lostArguments
	lostStuckCalls
	lostUnknownPeers
	lostOwnCalls
	lostOutside
	lostClocks
	lostEnvelopes
	lostEntries
	lostReceivedSizes
)

var lossWords = []string{
	"which receives took any source or tag",
	"what probes found",
	"how often a poll was repeated",
	"the targets and sizes of one-sided and file calls",
	"the partners of neighbourhood collectives",
	"the two sides of intercommunicators",
	"types, operators, errors, and the size of each partner's block",
	"what a call that never returned was waiting for",
	"messages with an unknown peer",
	"the vertices of calls that are not MPI's",
	"messages and collectives that reach outside the selected part",
	"real times, which the input lacks: a step of logical time counts as a microsecond",
	"tags and communicators, which a graph file lacks: messages between two ranks match in order",
	"the entries to user regions",
	"how much a rank receives in MPI_Alltoallv and the like, which the input lacks: it counts as what the rank sends",
}

func (l losses) list() (words []string) {
	for bit, text := range lossWords {
		if l&(1<<bit) != 0 {
			words = append(words, text)
		}
	}
	return words
}

func (a *archive) lossesOfWhole() (l losses) {
	t := a.run
	if a.joinsSides {
		l |= lostSides
	}
	if !t.HasTimes() {
		l |= lostClocks
	}
	if t.HasEntries() {
		l |= lostEntries
	}
	if t.IsGraph() {
		l |= lostEnvelopes
	}
	for _, r := range t.Ranks() {
		if r.HasArguments() {
			l |= lostArguments
		}
	}
	return l
}

// lossesOf returns what the records of an event cannot say.
func lossesOf(e *trace.Event, f *trace.Function) (l losses) {
	note := func(loss losses, has bool) {
		if has {
			l |= loss
		}
	}
	note(lostWildcards, e.Wildcard != trace.NoWildcard || e.Kind == trace.Post && (e.Peer == trace.AnyPeer || e.Tag == trace.AnyTag))
	note(lostProbes, f.Class == trace.ClassProbe && e.Kind == trace.Local)
	note(lostRepeats, e.Repeat > 1)
	note(lostAccesses, f.Reads || f.Writes)
	note(lostStuckCalls, e.Status == trace.Blocked && e.Kind != trace.Send && f.Class != trace.ClassFinalize)
	note(lostOwnCalls, e.Kind == trace.Other && !isMPI(f))
	return l
}
