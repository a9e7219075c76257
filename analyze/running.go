package analyze

import (
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/check/hang"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// judgeRunning keeps only what the rest of the run cannot put right: calls that failed, and a recording that stopped.
func (j *judgement) judgeRunning(h *hang.Hang) {
	j.verdict, j.warnings = Running, nil
	j.causes, _ = splitBy(j.causes, func(p diagnose.Problem) bool {
		return p.Kind == diagnose.FailedCall || isTruncation(p) && !followsFromEnd(p)
	})
	j.story = j.describeProgress() + j.describeLongestWait(h)
	if len(j.causes) > 0 {
		j.story += "; but " + j.tell(j.causes[0])
	}
}

func (j *judgement) describeProgress() string {
	events, place := 0, ""
	for _, r := range slices.Backward(j.trace.Ranks()) {
		if last := r.Len() - 1; last >= 0 {
			events += r.Position(last) + 1
			place = fmt.Sprintf(", and rank %d has come to %s", r.Number(), diagnose.Name(j.trace, diagnose.Call{Rank: r, Event: last}))
		}
	}
	return fmt.Sprintf("after %s the job has %s%s", words.Duration(endOf(j.trace)), words.Count(events, "event"), place)
}

func (j *judgement) describeLongestWait(h *hang.Hang) string {
	since := func(c *hang.Call) time.Duration {
		start, _ := c.Rank.Times(c.Event)
		return start
	}
	if len(h.Calls) == 0 {
		return ""
	}
	c := slices.MinFunc(h.Calls, func(a, b *hang.Call) int { return int(since(a) - since(b)) })
	text := fmt.Sprintf("; rank %d has been in %s for %s", c.Rank.Number(), diagnose.Name(j.trace, c.Call), words.Duration(endOf(j.trace)-since(c)))
	if awaited := h.Awaited(c); awaited != "" {
		text += ", waiting for " + awaited
	}
	return text
}
