package report

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
)

func TestAPredictionHasALineForEachBandwidth(t *testing.T) {
	p := &analyze.Prediction{Wall: time.Second, LatencyTolerance: new(time.Millisecond), Doubts: []string{hostile}}
	for i, latency := range []time.Duration{1e6, 1e3, 1e4} {
		for j, bandwidth := range []float64{0, 1e9} {
			p.Table = append(p.Table, analyze.Forecast{Predicted: time.Duration(3-i+3*j) * time.Second, Network: mpi.Network{Latency: latency, Bandwidth: bandwidth}})
		}
	}
	chart := chartForecasts(p)
	want := []forecastLine{{"1.0 GB/s", []time.Duration{5e9, 4e9, 6e9}}, {"unlimited", []time.Duration{2e9, 1e9, 3e9}}}
	if at := chart.Ticks[1].At; !reflect.DeepEqual(chart.Lines, want) || at < 0.33 || at > 0.34 {
		t.Errorf("the chart is %v", chart)
	}

	var page strings.Builder
	tracetest.Must(0, WritePrediction(&page, p, hostile))
	path := filepath.Join(t.TempDir(), "prediction.html")
	tracetest.Must(0, os.WriteFile(path, []byte(page.String()), 0o666))
	b := openFile(t, path)
	b.says("#answer", hostile, "Predicted 1.00 s to 6.00 s, against 1.00 s recorded", "10.0 µs 1.0 GB/s 4.00 s 4.0×", "1.0 ms more latency")
	if b.pixels("#forecasts", "send") < 100 || b.pixels("#forecasts", "recv") < 100 {
		t.Error("a line is missing")
	}
}
