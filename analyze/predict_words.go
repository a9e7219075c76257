package analyze

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze/internal/predict"
	"github.com/tracecomp/tracecomp/internal/collective"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// A prediction is in doubt if its baseline is off by more than this share of the run.
const trustedError = 0.1

func (p *predictor) doubts(outcome *predict.Outcome) []string {
	doubts := []string{}
	stalled := min(1, p.run.Stalls().Seconds()/float64(len(p.trace.Ranks()))/p.Wall.Seconds())
	sharedCores := p.simulation == nil && stalled > trustedError
	if p.BaselineError > trustedError {
		cause := ""
		if sharedCores {
			cause = ", and the ranks were probably sharing cores"
		}
		doubts = append(doubts, fmt.Sprintf("Do not trust this: the baseline error is %s%s. On the fitted network the replay takes %s, and the run took %s.",
			words.Percent(p.BaselineError), cause, words.Duration(p.Baseline), words.Duration(p.Wall)))
	} else if sharedCores {
		doubts = append(doubts, "Do not trust this: the ranks were probably sharing cores.")
	}
	if sharedCores {
		doubts[0] += fmt.Sprintf(" Messages stall for %s of the run. Record it again with a core for each rank.", words.Percent(stalled))
	} else if len(doubts) > 0 {
		doubts[0] += " The usual cause is a machine that was busy, or had fewer cores than ranks."
	}
	if lost := p.run.Lost(); float64(lost) > trustedError*float64(max(outcome.Messages, lost)) {
		doubts = append(doubts, fmt.Sprintf("Do not trust this: the trace lacks the receives of %s, so no network makes anyone wait for those.", words.Count(lost, "message")))
	}
	if outcome.Unchanged {
		doubts = append(doubts, "Do not trust this: the new algorithm takes more than four million messages for a collective, so that keeps its recorded time.")
	}
	if outcome.Cycles > 0 {
		doubts = append(doubts, fmt.Sprintf("The run may deadlock on this network: ranks wait for each other in a circle, %s. "+
			"The replay goes on without those waits. The usual cause is sends above the eager limit that rely on buffering.", words.Count(outcome.Cycles, "time")))
	}
	return doubts
}

func (p *predictor) remarks(outcome *predict.Outcome) []string {
	remarks := []string{}
	add := func(applies bool, format string, args ...any) {
		if applies {
			remarks = append(remarks, fmt.Sprintf(format, args...))
		}
	}
	clocks := clocksOf(p.run.Clocks).Remark()
	add(clocks != "", "%s", clocks)
	add(p.trace.Partial(), "This is a part of the run. A call whose partner lies outside that part takes as long as it did.")
	add(!p.isFitted, "No call shows how long a message took, so the latency and bandwidth that are not given are those of the reference runtime.")
	add(p.Nodes == 1 && p.RanksPerNode > 0, "All ranks are on one node, so no message crosses the network.")

	const noticeable = 0.05
	held := float64(outcome.Held) / float64(max(outcome.Messages, 1))
	add(len(p.Latencies) > 0 && p.EagerLimit == nil && p.simulation == nil && held > noticeable,
		"%s of the messages are above the fitted eager limit, and so take three latencies. "+
			"If the other network has another limit, give that: over TCP, Open MPI's is 65536.", words.Percent(held))
	add(outcome.Unplanned > 0, "%s cannot be divided into messages, and keep their recorded time beyond waiting.", words.Count(outcome.Unplanned, "collective"))

	var oneSided time.Duration
	called := map[string]bool{}
	for _, t := range p.run.Tallies {
		f := p.run.Places[t.Place].Function
		if called[collective.BlockingForm(f)] = true; f.On == trace.ObjectWindow {
			oneSided += t.Time / time.Duration(len(p.trace.Ranks()))
		}
	}
	add(oneSided > p.Wall/100, "One-sided calls take %s of the run. They keep their recorded time, so a slower network would cost more than this says.",
		words.Percent(oneSided.Seconds()/p.Wall.Seconds()))
	for _, function := range slices.Sorted(maps.Keys(p.Algorithms)) {
		name := collective.BlockingForm(new(trace.Lookup(function)))
		add(!called[name] && !called["MPI_Start"] && !called["MPI_Startall"], "The run never calls %s, so its algorithm changes nothing.", name)
	}
	return remarks
}
