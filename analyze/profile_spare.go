package analyze

import (
	"context"
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// findSpareCalls looks only if the barriers and tiny collectives take long enough to be worth a finding.
func (p *profiler) findSpareCalls(ctx context.Context) (err error) {
	const mostMeanBytes = 1 << 10
	places := make([]bool, len(p.run.Places))
	var all time.Duration
	for _, t := range p.run.Tallies {
		if f := p.run.Places[t.Place].Function; f.Class == trace.ClassCollective && !f.NonBlocking && t.Bytes <= mostMeanBytes*int64(t.Calls) {
			places[t.Place], all = true, all+t.Time
		}
	}
	if p.isWorthwhile(all / time.Duration(max(1, len(p.run.Threads)))) {
		p.spare, err = p.run.FindSpareCalls(ctx, places)
	}
	return err
}

// spareFinding is about all sites with calls that are spare for one reason.
func (p *profiler) spareFinding(reason waits.Spare, gain time.Duration) Finding {
	var sites []int
	calls, spare := 0, make([]time.Duration, len(p.Sites))
	for id, t := range p.run.Tallies {
		n := p.spare.Counts[id][reason]
		calls += n
		spare[p.siteOf[t.Place]] += (1 + t.Time/time.Duration(max(1, t.Calls))) * time.Duration(n)
	}
	for site, cost := range spare {
		if cost > 0 {
			sites = append(sites, site)
		}
	}
	g := p.groupOf(sites, func(site int) time.Duration { return spare[site] })
	f := p.callsFinding(g, gain)
	if reason == waits.NeedlessBarrier {
		f.Kind = NeedlessBarrier
		f.Text = fmt.Sprintf("%s takes %s of all ranks' time in %s, and each is followed by a collective of the same ranks. "+
			"Unless the barriers order something outside MPI, such as files, leaving them out would make the run %s shorter.",
			p.callText(&f), p.shareOfAll(g.Time), words.Count(calls, "call"), p.gainText(gain))
		return f
	}
	f.Kind = SmallCollectives
	f.Text = fmt.Sprintf("Tiny collectives come in rows, most of all %s: %s follow straight on one just like them, and cost mostly latency. "+
		"If none needs the result of the one before, one call for each row would make the run %s shorter.",
		p.callText(new(newFinding("", &group{Site: p.Sites[sites[0]], sites: sites[:1]}))), words.Count(calls, "call"), p.gainText(gain))
	return f
}

func (p *profiler) shareOfAll(part time.Duration) string {
	var all time.Duration
	for _, r := range p.PerRank {
		all += r.Work + r.InMPI
	}
	return words.Percent(part.Seconds() / max(all, 1).Seconds())
}
