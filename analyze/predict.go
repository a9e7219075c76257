package analyze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze/internal/predict"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/network"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// Scenario says how a machine differs from the recorded one. What is zero or empty stays as it was.
type Scenario struct {
	// Every latency is tried with every bandwidth, for up to MaxForecasts pairs. They and EagerLimit are as in mpi.Network.
	Latencies  []time.Duration
	Bandwidths []float64
	EagerLimit *int
	// RanksPerNode puts so many consecutive ranks on each node. Messages within a node keep the fitted network,
	// and the others share their node's link. By default the nodes are the recorded hosts or, if the
	// trace shows only one, each rank has a node of its own.
	RanksPerNode int
	// Algorithms are by function, such as "MPI_Allreduce". They hold for its non-blocking form too.
	Algorithms map[string]mpi.Algorithm
	// Compute is a factor on all work. Unless it is nil, 0 means no work at all.
	Compute *float64
}

// MaxForecasts is the most networks that one Scenario may have.
const MaxForecasts = 256

// Prediction is how long a run would take on other machines. Times are nanoseconds in JSON.
type Prediction struct {
	// Wall is the recorded time, as in Performance.
	Wall time.Duration `json:"wall_ns"`
	// Forecast is the first of the Table.
	Forecast
	// Table has one for each pair of a latency and a bandwidth, by latency and then by bandwidth, as they were given.
	Table []Forecast `json:"table"`
	// LatencyTolerance is the latency that, added to the first network, makes its run 5% longer.
	// It is nil if no latency of up to an hour does.
	LatencyTolerance *time.Duration `json:"latency_tolerance_ns"`

	// Fitted is the network that suits the recorded messages, and Baseline the time of a replay on that.
	Fitted   mpi.Network   `json:"fitted"`
	Baseline time.Duration `json:"baseline_ns"`
	// BaselineError is how far Baseline is from Wall, as a fraction of that. It is never negative.
	BaselineError float64 `json:"baseline_error"`
	// Nodes is their number in the forecasts.
	Nodes int `json:"nodes"`
	// Doubts are sentences on why the prediction is not to be trusted. Remarks are others to bear in mind.
	Doubts  []string `json:"doubts"`
	Remarks []string `json:"remarks"`
}

// Forecast is the run on one network.
type Forecast struct {
	Predicted time.Duration `json:"predicted_ns"`
	Network   mpi.Network   `json:"network"`
	// Sites are the ten whose time moves most, the largest move first.
	Sites []SiteForecast `json:"sites"`
}

// Furthest returns the forecast that lies furthest from the Baseline.
func (p *Prediction) Furthest() Forecast {
	return slices.MaxFunc(p.Table, func(a, b Forecast) int {
		return cmp.Compare((a.Predicted - p.Baseline).Abs(), (b.Predicted - p.Baseline).Abs())
	})
}

// SiteForecast is the time in the calls at one site, as a mean over all ranks.
type SiteForecast struct {
	Site     string `json:"site"`
	Function string `json:"function"`
	trace.Source
	Baseline  time.Duration `json:"baseline_ns"`
	Predicted time.Duration `json:"predicted_ns"`
}

// Validate reports what is out of range.
func (s *Scenario) Validate() error {
	const mostCompute = 1e6
	switch {
	case max(len(s.Latencies), 1)*max(len(s.Bandwidths), 1) > MaxForecasts:
		return fmt.Errorf("the latencies and bandwidths make more than %d networks", MaxForecasts)
	case s.RanksPerNode < 0:
		return fmt.Errorf("a node cannot have %d ranks", s.RanksPerNode)
	case s.Compute != nil && !(*s.Compute >= 0 && *s.Compute <= mostCompute):
		return fmt.Errorf("the factor on the work, %g, is not between 0 and a million", *s.Compute)
	}
	for function, algorithm := range s.Algorithms {
		if trace.Lookup(function).Class != trace.ClassCollective {
			return fmt.Errorf("%.40q is not a collective", function)
		}
		if hybrid, isHybrid := algorithm.(mpi.Hybrid); isHybrid && hybrid.Ratio == 0 {
			return errors.New("a trace holds no data to compress, so hybrid needs the ratio, as in hybrid:4")
		}
	}
	for _, n := range s.networks(mpi.Network{}) {
		if err := n.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// networks returns the scenario's, with what it leaves open as in another.
func (s *Scenario) networks(n mpi.Network) (all []mpi.Network) {
	if s.EagerLimit != nil {
		n.EagerLimit = *s.EagerLimit
	}
	for i := range max(len(s.Latencies), 1) {
		for j := range max(len(s.Bandwidths), 1) {
			if len(s.Latencies) > 0 {
				n.Latency = s.Latencies[i]
			}
			if len(s.Bandwidths) > 0 {
				n.Bandwidth = s.Bandwidths[j]
			}
			all = append(all, n)
		}
	}
	return all
}

// predictor is a Prediction while it is worked out.
type predictor struct {
	*Prediction
	Scenario
	trace *trace.Trace
	run   *predict.Run
	// simulation is nil unless the reference runtime made the trace, and hosts unless that shows several.
	simulation *network.Simulation
	hosts      []int32
	isFitted   bool
}

// Predict replays a run with its work as recorded, and with its messages on other networks.
// Collectives are the messages of package mpi's algorithms. A receive meets the same message as it did.
// It fails with ErrNoTimes, with the error of the scenario's Validate, or if ctx ends.
func Predict(ctx context.Context, g *graph.Graph, s Scenario) (*Prediction, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if !waits.HasClocks(g.Trace()) {
		return nil, ErrNoTimes
	}
	p := &predictor{Prediction: new(Prediction), Scenario: s, trace: g.Trace(), simulation: simulationOf(g.Trace()), hosts: hostsOf(g.Trace())}
	measured, err := waits.MeasureForModel(ctx, graphdata.Of(g))
	if err != nil {
		return nil, err
	}
	if p.run, err = predict.Read(ctx, graphdata.Of(g), measured, p.alwaysEager(measured), p.hosts); err != nil {
		return nil, err
	}
	defer p.run.Free()
	start, end := measured.Span()
	p.Wall = end - start

	recorded := p.recordedMachine()
	trials, wanted := []predict.Trial{{Machine: recorded, Network: network.Model(p.Fitted), BySite: true}}, p.wantedMachine(*recorded)
	for _, n := range s.networks(p.Fitted) {
		trials = append(trials, predict.Trial{Machine: wanted, Network: network.Model(n), BySite: true})
	}
	outcome, tolerance, err := p.run.PlayWithTolerance(ctx, trials)
	if err != nil {
		return nil, err
	}
	for i, t := range trials[1:] {
		p.Table = append(p.Table, Forecast{outcome.Walls[i+1], mpi.Network(t.Network), p.movers(outcome.InCalls[0], outcome.InCalls[i+1])})
	}
	p.Forecast, p.Baseline, p.LatencyTolerance = p.Table[0], outcome.Walls[0], tolerance
	p.BaselineError = float64((p.Baseline - p.Wall).Abs()) / float64(max(p.Wall, 1))
	p.Doubts, p.Remarks = p.doubts(&outcome), p.remarks(&outcome)
	return p.Prediction, nil
}

// alwaysEager returns a size that no trial's eager limit is below.
func (p *predictor) alwaysEager(measured *waits.Run) int64 {
	size := measured.LargestEager
	if p.simulation != nil {
		size = int64(p.simulation.Network.EagerLimit)
	}
	if p.EagerLimit != nil {
		size = min(size, int64(*p.EagerLimit))
	}
	return size
}

// movers returns the sites whose time differs most, given that of each place.
func (p *predictor) movers(baseline, predicted []time.Duration) []SiteForecast {
	const listed = 10
	ranks, bySite := time.Duration(len(p.trace.Ranks())), map[waits.Place]SiteForecast{}
	for i, place := range p.run.Places {
		place.Failed = false
		s := bySite[place]
		bySite[place] = SiteForecast{Site: place.Site, Function: place.Function.Name, Baseline: s.Baseline + baseline[i]/ranks, Predicted: s.Predicted + predicted[i]/ranks}
	}
	sites := slices.AppendSeq([]SiteForecast{}, maps.Values(bySite))
	sites = slices.DeleteFunc(sites, func(s SiteForecast) bool { return s.Baseline == s.Predicted })
	slices.SortFunc(sites, func(a, b SiteForecast) int {
		return cmp.Or(cmp.Compare((b.Predicted-b.Baseline).Abs(), (a.Predicted-a.Baseline).Abs()), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Site, b.Site))
	})
	sites = sites[:min(len(sites), listed)]
	for i := range sites {
		sites[i].Source = p.trace.SourceOf(sites[i].Site)
	}
	return sites
}
