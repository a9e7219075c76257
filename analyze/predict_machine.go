package analyze

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/analyze/internal/predict"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/collective"
	"github.com/tracecomp/tracecomp/internal/network"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// simulationOf returns how the reference runtime made a trace, or nil.
func simulationOf(t *trace.Trace) *network.Simulation {
	for _, note := range diagnose.NotesOf(t, trace.AnyPeer, trace.NoteSimulated) {
		var s network.Simulation
		isRead := json.Unmarshal([]byte(note.Text), &s) == nil
		if isRead && mpi.Network(s.Network).Validate() == nil && len(s.RanksPerProcess) > 0 && slices.Min(s.RanksPerProcess) > 0 {
			return &s
		}
	}
	return nil
}

// hostsOf numbers the host of each rank, or returns nil if the trace does not show several.
func hostsOf(t *trace.Trace) (hosts []int32) {
	numbers := map[int]int32{}
	for _, r := range t.Ranks() {
		notes := diagnose.NotesOf(t, r.Number(), trace.NoteHost)
		if len(notes) == 0 {
			return nil
		}
		if _, known := numbers[notes[0].Count]; !known {
			numbers[notes[0].Count] = int32(len(numbers))
		}
		hosts = append(hosts, numbers[notes[0].Count])
	}
	if len(numbers) < 2 {
		return nil
	}
	return hosts
}

// inGroups numbers groups of consecutive ranks that have some sizes, of which the last repeats.
func (p *predictor) inGroups(sizes ...int) (groups []int32) {
	group, first := 0, 0
	for _, r := range p.trace.Ranks() {
		for ; group < len(sizes)-1 && r.Number()-first >= sizes[group]; group++ {
			first += sizes[group]
		}
		groups = append(groups, int32(group+(r.Number()-first)/sizes[group]))
	}
	return groups
}

// recordedMachine also sets the fitted network.
func (p *predictor) recordedMachine() *predict.Machine {
	m := &predict.Machine{Nodes: p.inGroups(1), Processes: p.inGroups(2), Algorithms: map[string]mpi.Algorithm{}, Compute: 1}
	if s := p.simulation; s != nil {
		m.Local, m.Nodes, m.Processes, m.Seed = s.Network, nil, p.inGroups(s.RanksPerProcess...), s.Seed
		for function, text := range s.Algorithms {
			if algorithm, err := mpi.ParseAlgorithm(text); err == nil {
				m.Algorithms[function] = algorithm
			}
		}
		p.Fitted, p.isFitted = mpi.Network(s.Network), true
		return m
	}
	m.Local, p.isFitted = p.run.Fit(false, network.Model(mpi.DefaultNetwork()))
	p.Fitted = mpi.Network(m.Local)
	if p.hosts != nil {
		remote, isFitted := p.run.Fit(true, m.Local)
		if !p.isFitted {
			m.Local = remote
		}
		m.Nodes, m.Processes, p.Fitted, p.isFitted = p.hosts, p.hosts, mpi.Network(remote), isFitted || p.isFitted
	}
	return m
}

// wantedMachine changes the recorded one as the scenario says.
func (p *predictor) wantedMachine(m predict.Machine) *predict.Machine {
	if p.RanksPerNode > 0 {
		m.Nodes = p.inGroups(p.RanksPerNode)
		m.Processes = m.Nodes
	}
	if p.Nodes = len(p.trace.Ranks()); m.Nodes != nil {
		p.Nodes = len(slices.Compact(slices.Sorted(slices.Values(m.Nodes))))
	}
	if p.Compute != nil {
		m.Compute = *p.Compute
	}
	m.Algorithms = maps.Clone(m.Algorithms)
	for function, algorithm := range p.Algorithms {
		m.Algorithms[collective.BlockingForm(new(trace.Lookup(function)))] = algorithm
	}
	return &m
}
