package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/check/hang"
	"github.com/tracecomp/tracecomp/internal/check/skip"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Verdict says how a run ended.
type Verdict string

// The verdicts.
const (
	Finished Verdict = "finished" // every rank finalized, or the trace does not record that
	Deadlock Verdict = "deadlock" // some ranks can never go on
	Waiting  Verdict = "waiting"  // ranks wait for one that is outside MPI
	Stopped  Verdict = "stopped"  // the run was cut off, and nothing shows that it was stuck
	Running  Verdict = "running"  // the job still runs, and is not known to be stuck
	Aborted  Verdict = "aborted"  // a rank called MPI_Abort, or failed in a call
)

// judgement is a run's problems, sorted into causes, their effects, and warnings.
type judgement struct {
	trace                     *trace.Trace
	verdict                   Verdict
	causes, effects, warnings []diagnose.Problem
	// story is what happened, unless the first cause tells that.
	story string
	// threadRaces are legal, and only leave a pairing open.
	threadRaces []diagnose.Problem
}

var (
	warningKinds = []string{diagnose.UnsafeBuffering, diagnose.MessageRace, diagnose.Leak, diagnose.UnportableTag}
	// kindOrder puts the likelier causes first.
	kindOrder = append([]string{
		diagnose.MissingRank, diagnose.TypeMismatch, diagnose.SizeMismatch, diagnose.EpochError, diagnose.EarlySend, diagnose.FailedCall,
		diagnose.WaitCycle, diagnose.Blocked, diagnose.CollectiveMismatch, diagnose.UnmatchedReceive,
		diagnose.UnmatchedSend, diagnose.PendingRequest, diagnose.Truncated, diagnose.UncertainMatch,
	}, warningKinds...)
)

func judge(t *trace.Trace, h *hang.Hang, found []diagnose.Problem) *judgement {
	j := &judgement{trace: t}
	j.threadRaces, found = splitBy(found, func(p diagnose.Problem) bool { return p.Cause == diagnose.ThreadRace })
	j.warnings, j.causes = splitBy(excuseTracer(found), func(p diagnose.Problem) bool { return slices.Contains(warningKinds, p.Kind) })
	j.warnings, j.causes = mergeAlike(j.warnings), mergeAlike(j.causes)
	deadlocks, blocked := mergeAlike(h.Deadlocks()), h.Blocked()
	switch waiting := h.DescribeWaiting(); {
	case slices.ContainsFunc(j.causes, isFatal):
		j.judgeAborted(slices.Concat(deadlocks, blocked))
	case len(deadlocks) > 0:
		j.judgeDeadlock(deadlocks, blocked)
	case diagnose.HasNote(t, trace.NoteRunning):
		j.judgeRunning(h)
	case waiting != "" && h.Waiting():
		j.verdict, j.story = Waiting, waiting
		j.setAside(followsFromEnd)
		j.effects = slices.Concat(blocked[1:], j.effects)
		j.addCause(blocked[0])
	case len(blocked) > 0 || slices.ContainsFunc(j.causes, isTruncation):
		j.judgeStopped(blocked)
		j.leadWithStuckMismatch(h)
	default:
		j.verdict = Finished
	}
	return j
}

// traceBack leads with the collective that a rank skipped, if that is why collectives do not match.
func (j *judgement) traceBack(ctx context.Context, run *trace.Trace) error {
	isAtOdds := func(p diagnose.Problem) bool { return p.Against.Len() > 0 }
	first := slices.IndexFunc(j.causes, isAtOdds)
	if first < 0 {
		return nil
	}
	skipped, found, err := skip.Find(ctx, run, j.causes[first].Rank, slices.Collect(j.causes[first].Against.All())[0])
	if found {
		follow, others := splitBy(j.causes[first:], isAtOdds)
		j.causes = slices.Concat(j.causes[:first], []diagnose.Problem{skipped}, others)
		j.effects = slices.Concat(follow, j.effects)
	}
	return err
}

// splitBy returns the problems that pass a test, and the others.
func splitBy(problems []diagnose.Problem, test func(diagnose.Problem) bool) (passed, others []diagnose.Problem) {
	for _, p := range problems {
		if test(p) {
			passed = append(passed, p)
		} else {
			others = append(others, p)
		}
	}
	return passed, others
}

// excuseTracer leaves only an uncertainty where the tracer is known to leave out what is missing.
func excuseTracer(problems []diagnose.Problem) []diagnose.Problem {
	problems = slices.DeleteFunc(problems, func(p diagnose.Problem) bool { return p.Unrecorded && p.Kind == diagnose.PendingRequest })
	for i := range problems {
		if problems[i].Unrecorded {
			problems[i].Kind = diagnose.UncertainMatch
		}
	}
	return problems
}

func isFatal(p diagnose.Problem) bool      { return p.Fatal }
func isTruncation(p diagnose.Problem) bool { return p.Kind == diagnose.Truncated }

// followsFromEnd holds for what any run has that ends early.
func followsFromEnd(p diagnose.Problem) bool { return p.UnderWay || p.Cause == diagnose.NoFinalize }

// followsFromHang also holds for the other ends of a stuck call, at ranks that have finished.
func followsFromHang(p diagnose.Problem) bool {
	return followsFromEnd(p) || p.Cause == diagnose.Absent || p.Kind == diagnose.UnmatchedSend || p.Kind == diagnose.PendingRequest
}

// setAside turns some causes into effects, with one entry for each cause.
func (j *judgement) setAside(test func(diagnose.Problem) bool) {
	j.effects, j.causes = splitBy(j.causes, test)
	j.effects = mergeFrom(j.effects, 2)
}

// addCause puts what explains the run's end before the other causes, unless one of them may in turn explain it.
func (j *judgement) addCause(p ...diagnose.Problem) {
	mistakes, others := splitBy(j.causes, func(p diagnose.Problem) bool {
		return p.Kind == diagnose.CollectiveMismatch || p.Kind == diagnose.FailedCall || p.Kind == diagnose.MissingRank
	})
	j.causes = slices.Concat(mistakes, p, others)
}

func (j *judgement) judgeAborted(stuck []diagnose.Problem) {
	j.verdict = Aborted
	j.setAside(followsFromHang)
	fatal, others := splitBy(j.causes, isFatal)
	// An MPI_Abort is often how a program answers an error.
	aborts, errs := splitBy(fatal, func(p diagnose.Problem) bool { return p.Function == "MPI_Abort" })
	j.causes, j.effects = slices.Concat(errs, aborts, others), slices.Concat(stuck, j.effects)
	if i := slices.IndexFunc(errs, func(p diagnose.Problem) bool { return p.Kind == diagnose.FailedCall }); i > 0 {
		j.story = j.tell(errs[0]) + "; " + errs[i].Message
	}
}

func (j *judgement) judgeDeadlock(deadlocks, blocked []diagnose.Problem) {
	j.verdict = Deadlock
	j.setAside(followsFromHang)
	// A stuck send is told once.
	j.effects = slices.DeleteFunc(j.effects, func(p diagnose.Problem) bool {
		return slices.ContainsFunc(deadlocks, func(d diagnose.Problem) bool { return d.Kind == p.Kind && d.Rank == p.Rank && d.Event == p.Event })
	})
	if slices.ContainsFunc(j.causes, func(p diagnose.Problem) bool { return p.Kind == diagnose.CollectiveMismatch }) {
		j.addCause()
		j.effects = slices.Concat(deadlocks, blocked, j.effects)
		return
	}
	j.addCause(deadlocks...)
	j.effects = slices.Concat(blocked, j.effects)
}

// judgeStopped makes one finding of all that was under way. Where a file is cut off, the run may have gone on, so all is listed.
func (j *judgement) judgeStopped(blocked []diagnose.Problem) {
	j.verdict = Stopped
	j.setAside(followsFromEnd)
	if i := slices.IndexFunc(j.causes, isTruncation); i >= 0 {
		j.story, j.effects = j.causes[i].Message, slices.Concat(blocked, j.effects)
		return
	}
	unfinished, others := splitBy(j.effects, isTruncation)
	// A message that arrived and was never sent shows that events are lost.
	j.effects, _ = splitBy(others, func(p diagnose.Problem) bool { return p.Kind == diagnose.UnmatchedReceive })
	if len(unfinished) == 0 {
		j.story = words.Ranks(blocked[0].Ranks) + " never returned from a call, but nothing shows that the run was stuck"
		j.causes, j.effects = append(j.causes, blocked[0]), slices.Concat(blocked[1:], j.effects)
		return
	}
	stop := unfinished[0]
	verb := "end"
	if stop.Count == 1 {
		verb = "ends"
	}
	stop.Message = fmt.Sprintf("%s %s without MPI_Finalize", words.Ranks(stop.Ranks), verb)
	if j.trace.HasTimes() {
		stop.Message += " after " + words.Duration(endOf(j.trace))
	}
	stop.Message += ", and nothing shows that the run was stuck: it was killed, crashed or still runs"
	stop.Count = 1
	j.story, j.causes = stop.Message, append(j.causes, stop)
}

// leadWithStuckMismatch tells of a call whose sizes disagree and that never returned, since it may wait for data that nobody sends.
func (j *judgement) leadWithStuckMismatch(h *hang.Hang) {
	for _, p := range j.causes {
		isItsCall := func(c *hang.Call) bool {
			return c.Rank.Number() == p.Rank && c.Rank.Position(c.Rank.Origin(c.Event)) == p.Event
		}
		if p.Kind == diagnose.SizeMismatch && slices.ContainsFunc(h.Calls, isItsCall) {
			j.story = j.tell(p) + "; that call never returned"
			return
		}
	}
}

// summary returns the verdict as one sentence.
func (j *judgement) summary() string {
	story := j.story
	if story == "" && len(j.causes) > 0 {
		story = j.tell(j.causes[0])
	}
	switch {
	case j.verdict != Finished:
		return strings.ToUpper(string(j.verdict[:1])) + string(j.verdict[1:]) + ": " + strings.TrimPrefix(story, "deadlock: ") + "."
	case story != "":
		return "Finished, but " + story + "."
	case len(j.warnings) > 0:
		return "Finished with no problem, but " + j.tell(j.warnings[0]) + "."
	}
	return "Finished with no problem."
}

// tell returns a problem's message with its place in the source.
func (j *judgement) tell(p diagnose.Problem) string {
	if p.Site == "" || p.NamesSite {
		return p.Message
	}
	return "at " + diagnose.SiteText(j.trace, p.Site) + ", " + p.Message
}

// mergeAlike makes one problem of many with the same cause. A few are left one by one.
func mergeAlike(problems []diagnose.Problem) []diagnose.Problem {
	const mostOfACause = 16
	return mergeFrom(problems, mostOfACause+1)
}

// mergeFrom sorts problems by kind and cause, and merges those of which there are at least so many.
func mergeFrom(problems []diagnose.Problem, fewest int) (merged []diagnose.Problem) {
	slices.SortStableFunc(problems, func(a, b diagnose.Problem) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for len(problems) > 0 {
		first, n := problems[0], 1
		for n < len(problems) && problems[n].Cause == first.Cause {
			n++
		}
		underWay, others := splitBy(problems[:n], func(p diagnose.Problem) bool { return p.UnderWay })
		for _, alike := range [][]diagnose.Problem{others, underWay} {
			if len(alike) >= fewest {
				alike = []diagnose.Problem{diagnose.Merge(alike)}
			}
			merged = append(merged, alike...)
		}
		problems = problems[n:]
	}
	return merged
}
