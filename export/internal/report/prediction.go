package report

import (
	"cmp"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// predictionPage is what the page of a prediction shows.
type predictionPage struct {
	*analyze.Prediction
	Name        string
	Least, Most time.Duration
	Chart       forecastChart
}

// forecastChart has the predicted time along the latencies, or along the bandwidths if those are more. The other gives the lines.
type forecastChart struct {
	Axis     string         `json:"axis"`
	Recorded time.Duration  `json:"recorded"`
	Ticks    []forecastTick `json:"ticks"`
	Lines    []forecastLine `json:"lines"`
}

// forecastTick is a value on the axis, at a share of its length.
type forecastTick struct {
	Name string  `json:"name"`
	At   float64 `json:"at"`
}

// forecastLine has a time for each tick.
type forecastLine struct {
	Name  string          `json:"name"`
	Times []time.Duration `json:"times"`
}

// quantity is one that varies between the networks.
type quantity struct {
	name  string
	of    func(analyze.Forecast) float64
	spell func(analyze.Forecast) string
}

var (
	latency   = quantity{"latency", func(n analyze.Forecast) float64 { return float64(n.Network.Latency) }, func(n analyze.Forecast) string { return words.Duration(n.Network.Latency) }}
	bandwidth = quantity{"bandwidth", func(n analyze.Forecast) float64 { return cmp.Or(n.Network.Bandwidth, math.Inf(1)) }, func(n analyze.Forecast) string { return words.Bandwidth(n.Network.Bandwidth) }}
)

// distinct returns a forecast for each of the quantity's values, in ascending order.
func (q quantity) distinct(table []analyze.Forecast) []analyze.Forecast {
	forecasts := slices.Clone(table)
	slices.SortFunc(forecasts, func(a, b analyze.Forecast) int { return cmp.Compare(q.of(a), q.of(b)) })
	return slices.CompactFunc(forecasts, func(a, b analyze.Forecast) bool { return q.of(a) == q.of(b) })
}

// ticks are on a logarithmic axis. If that cannot hold them, as with no latency at all, they are evenly spaced.
func (q quantity) ticks(forecasts []analyze.Forecast) (ticks []forecastTick) {
	least := q.of(forecasts[0])
	span := math.Log(q.of(forecasts[len(forecasts)-1]) / least)
	for i, n := range forecasts {
		at := math.Log(q.of(n)/least) / span
		if len(forecasts) == 1 {
			at = 0.5
		} else if math.IsInf(span, 0) {
			at = share(i, len(forecasts)-1)
		}
		ticks = append(ticks, forecastTick{q.spell(n), at})
	}
	return ticks
}

func chartForecasts(p *analyze.Prediction) forecastChart {
	along, across := latency, bandwidth
	if len(bandwidth.distinct(p.Table)) > len(latency.distinct(p.Table)) {
		along, across = bandwidth, latency
	}
	times, points := map[[2]float64]time.Duration{}, along.distinct(p.Table)
	for _, f := range p.Table {
		times[[2]float64{along.of(f), across.of(f)}] = f.Predicted
	}
	lines := column(across.distinct(p.Table), func(line *analyze.Forecast) forecastLine {
		return forecastLine{across.spell(*line), column(points, func(n *analyze.Forecast) time.Duration { return times[[2]float64{along.of(*n), across.of(*line)}] })}
	})
	return forecastChart{along.name, p.Wall, along.ticks(points), lines}
}

// WritePrediction writes a page with a chart of the forecasts.
func WritePrediction(w io.Writer, p *analyze.Prediction, name string) error {
	times := column(p.Table, func(f *analyze.Forecast) time.Duration { return f.Predicted })
	return writePage(w, "prediction.html", predictionPage{p, name, slices.Min(times), slices.Max(times), chartForecasts(p)})
}
