package graph

import "github.com/tracecomp/tracecomp/internal/check/diagnose"

// ProblemKind is a kind of thing that can be wrong with a run.
type ProblemKind string

// The kinds of problem. A Graph knows those that matching shows, and analyze.Check finds them all.
const (
	UnmatchedSend      ProblemKind = diagnose.UnmatchedSend      // a message that nobody received
	UnmatchedReceive   ProblemKind = diagnose.UnmatchedReceive   // a receive that no send fits
	PendingRequest     ProblemKind = diagnose.PendingRequest     // a request that never ended
	CollectiveMismatch ProblemKind = diagnose.CollectiveMismatch // members differ, or one is absent
	WaitCycle          ProblemKind = diagnose.WaitCycle          // ranks that wait for each other
	Blocked            ProblemKind = diagnose.Blocked            // ranks that never returned from a call
	MissingRank        ProblemKind = diagnose.MissingRank        // a rank of the world with no events
	Truncated          ProblemKind = diagnose.Truncated          // a rank whose events end early
	UncertainMatch     ProblemKind = diagnose.UncertainMatch     // a pairing that the trace does not settle
	SizeMismatch       ProblemKind = diagnose.SizeMismatch       // a message larger than its receive, or members that disagree on sizes
	TypeMismatch       ProblemKind = diagnose.TypeMismatch       // type signatures that differ
	EpochError         ProblemKind = diagnose.EpochError         // a one-sided call outside an epoch, or an epoch never closed
	EarlyReadySend     ProblemKind = diagnose.EarlySend          // a ready send that began before its receive was posted
	FailedCall         ProblemKind = diagnose.FailedCall         // a call that ended in an error, or MPI_Abort
)

// The kinds of warning, which analyze.Check gives for a run that was legal or lucky.
const (
	UnsafeBuffering ProblemKind = diagnose.UnsafeBuffering // a deadlock that the library's buffers hid
	MessageRace     ProblemKind = diagnose.MessageRace     // a receive from any source that could have met another send
	Leak            ProblemKind = diagnose.Leak            // a communicator, window or file that was never freed
	UnportableTag   ProblemKind = diagnose.UnportableTag   // a tag above 32,767, which an MPI library may refuse
)

// Problem is something wrong with a run, at the first of the places that it stands for.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	Rank int         `json:"rank"`
	// Event counts the rank's events in the whole run, from 0.
	Event int    `json:"event"`
	Site  string `json:"site,omitempty"`
	// Source is the site as a person reads it, and Callers are the frames beyond its own. Only an analyze.Report has them.
	Source  string   `json:"source,omitempty"`
	Callers []string `json:"callers,omitempty"`
	// Message says what happened there, and the likely reason.
	Message string `json:"message"`
	// Cause is a few words that problems with the same reason share.
	Cause string `json:"cause"`
	// Count is the number of events or ranks that the problem stands for.
	Count int `json:"count"`
	// Ranks are all the ranks involved, such as "0-3,7", where there are several.
	Ranks string `json:"ranks,omitempty"`
	// WaitsFor are the ranks that blocked ranks wait for.
	WaitsFor string `json:"waits_for,omitempty"`
	// Follows means that the problem only follows from those before it in an analyze.Report.
	Follows bool `json:"follows,omitempty"`
}

// Problems returns what did not match and what is missing from the trace, with
// one entry for each cause, rank, peer, function and site.
func (g *Graph) Problems() []Problem {
	var problems []Problem
	for _, p := range g.data().Problems() {
		problem := Problem{Kind: ProblemKind(p.Kind), Rank: p.Rank, Event: p.Event, Site: p.Site, Message: p.Message, Cause: p.Name, Count: p.Count}
		if p.Ranks.Len() > 1 {
			problem.Ranks = p.Ranks.String()
		}
		problems = append(problems, problem)
	}
	return problems
}
