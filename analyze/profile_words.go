package analyze

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// callText returns words such as "MPI_Send (Grid::put, grid.cpp:31)".
func (p *profiler) callText(f *Finding) string {
	const longestSite = 100
	where := words.ShortenSite(f.Source.Text, longestSite)
	switch {
	case f.isOnePlace && where == "":
		return f.Function
	case f.isOnePlace:
		return fmt.Sprintf("%s (%s)", f.Function, where)
	case where == "" || f.In == "" || f.In == "main":
		return fmt.Sprintf("%s (at %s)", f.Function, words.Count(f.Sites, "site"))
	}
	return fmt.Sprintf("%s (at %s in %s)", f.Function, words.Count(f.Sites, "site"), where)
}

func (p *profiler) gainText(gain time.Duration) string {
	return fmt.Sprintf("%s (%s)", words.Duration(gain), words.Percent(gain.Seconds()/p.Wall.Seconds()))
}

// ranksText returns words such as "ranks 0-2, 5 and 7".
func ranksText(ranks trace.RankSet) string {
	text := words.Ranks(ranks)
	last := strings.LastIndexByte(text, ',')
	if last < 0 || strings.Contains(text, "…") {
		return text
	}
	return strings.ReplaceAll(text[:last], ",", ", ") + " and " + text[last+1:]
}

// subject returns some ranks with a verb, such as "Rank 3 works".
func subject(ranks trace.RankSet, verb string) string {
	if ranks.Len() == 1 {
		verb += "s"
	}
	return "R" + strings.TrimPrefix(ranksText(ranks), "r") + " " + verb
}

func (p *profiler) describeWork(f *Finding, work *unevenWork, s *Site, v victims) string {
	const nearlyAll = 0.8
	where := " before " + p.callText(f)
	if s.workBlame.Seconds() < nearlyAll*f.Blame.Seconds() {
		where = " at several sites, most of all" + where
	}
	text, excess := work.cause.describe(work.late)+where+".", "the excess"
	if f.Kind == ExclusiveWork {
		text, excess = subject(work.late, "work")+where+", while most other ranks have nothing to do.", "it"
		if f.Code != nil {
			text = work.cause.describe(work.late) + where + ", while most other ranks have nothing to do."
		}
	} else if work.Moves && work.late.Len() > 1 && f.Code == nil {
		text = subject(work.late, "take") + " turns at working longer than the others" + where + "."
	}
	switch {
	case work.isLast:
		text += " Other ranks end sooner"
	case v.wait > 0:
		text += fmt.Sprintf(" That causes %s of waiting, which starts in %s on %s", words.Duration(f.Blame), v.function, ranksText(v.ranks))
	default:
		text += " That causes " + words.Duration(f.Blame) + " of waiting"
	}
	if f.BalancedGain == 0 {
		return text + fmt.Sprintf(". Dropping %s would make the run %s shorter. Spreading that alone would only delay other ranks.", excess, p.gainText(f.Gain))
	}
	return text + fmt.Sprintf(". Spreading the work evenly would make the run %s shorter, and dropping %s %s.", p.gainText(f.BalancedGain), excess, p.gainText(f.Gain))
}

func (p *profiler) describeCalls(f *Finding, s *Site) string {
	each, size := (s.Time-s.Wait)/time.Duration(s.Calls), s.Bytes/int64(s.Calls)
	waiting := "any waiting"
	if p.trace.Partial() {
		waiting = "its waiting for calls in this part of the run"
	}
	text := fmt.Sprintf("%s takes %s beyond %s: %s of %s", p.callText(f), words.Duration(s.Time-s.Wait), waiting, words.Count(s.Calls, "call"), words.Duration(each))
	if size > 0 {
		text += " and " + words.Bytes(size)
	}
	return text + " on average. If they took no time, the run would be " + p.gainText(f.Gain) + " shorter."
}

// Remark says in a sentence how the clocks disagreed. It is empty if they did not.
func (c Clocks) Remark() string {
	switch {
	case c.Corrected:
		return fmt.Sprintf("The ranks' clocks disagreed, and were corrected by up to %s and %.0f ppm.", words.Duration(c.Offset), c.Drift)
	case c.Backward > 0:
		return fmt.Sprintf("The waits are rough: in %s a message seems to arrive before it is sent, and no correction of the clocks explains that.",
			words.Count(c.Backward, "case"))
	}
	return ""
}

// remarks returns what to bear in mind when reading the figures. The sites must be sorted.
func (p *profiler) remarks() []string {
	remarks := []string{}
	if remark := p.Clocks.Remark(); remark != "" {
		remarks = append(remarks, remark)
	}
	if p.trace.Partial() {
		remarks = append(remarks, "This is a part of the run. A wait for a call outside that part counts as time in the call, not as waiting.")
	} else if p.isSlowerThanAnyNetwork() {
		remarks = append(remarks, "Messages take far longer than on any network, so the ranks were probably sharing cores.")
	}
	return remarks
}

// isSlowerThanAnyNetwork reports whether such calls take a tenth of the run.
func (p *profiler) isSlowerThanAnyNetwork() bool {
	const fewCalls = 100
	var slow time.Duration
	for _, s := range p.Sites {
		f, beyondWaiting := trace.Lookup(s.Function), s.Time-s.Wait
		// A completion has no size of its own.
		moves := f.PointToPoint() && s.Bytes > 0 || f.Flow == trace.FlowBarrier || f.Flow == trace.FlowAllToAll && s.Bytes > 0
		if moves && s.Calls >= fewCalls && waits.IsSlowerThanAnyNetwork(s.Calls, s.Bytes, beyondWaiting) {
			slow += beyondWaiting / time.Duration(len(p.PerRank))
		}
	}
	return slow > p.Wall/10
}
