package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/mpi"
)

func predictionText(title string, prediction *analyze.Prediction, s *analyze.Scenario) string {
	var p page
	if len(prediction.Doubts) > 0 {
		p.paragraph("", strings.Join(prediction.Doubts, " "))
		p.line("")
	}
	p.line("%s", title)
	if len(prediction.Table) == 1 {
		p.line("Predicted %s, against %s recorded (%s).", words.Duration(prediction.Predicted), words.Duration(prediction.Wall), words.Change(prediction.Wall, prediction.Predicted))
	} else {
		p.line("Recorded %s.", words.Duration(prediction.Wall))
		rows := [][]string{{"Latency", "bandwidth", "predicted", "change"}}
		for _, f := range prediction.Table {
			rows = append(rows, []string{words.Duration(f.Network.Latency), words.Bandwidth(f.Network.Bandwidth), words.Duration(f.Predicted), words.Change(prediction.Wall, f.Predicted)})
		}
		p.table(rows)
	}
	p.line("")
	if len(prediction.Table) == 1 && prediction.Network != prediction.Fitted {
		p.paragraph("Network    ", networkText(prediction.Network)+".")
	}
	p.paragraph("Fitted     ", fmt.Sprintf("%s. On that the replay takes %s, which is %s off the recorded time.",
		networkText(prediction.Fitted), words.Duration(prediction.Baseline), words.Percent(prediction.BaselineError)))
	p.paragraph("Machine    ", machineText(prediction, s))
	p.paragraph("Tolerance  ", toleranceText(prediction))
	p.moverTable(prediction)
	for i, remark := range prediction.Remarks {
		if i == 0 {
			p.line("")
		}
		p.paragraph("", remark)
	}
	return p.String()
}

func networkText(n mpi.Network) string {
	latency := words.Duration(n.Latency)
	if n.Jitter > 0 {
		latency += " and up to " + words.Duration(n.Jitter) + " of jitter"
	}
	return fmt.Sprintf("Latency %s, bandwidth %s, overhead %s, eager limit %s",
		latency, words.Bandwidth(n.Bandwidth), words.Duration(n.Overhead), words.Count(n.EagerLimit, "byte"))
}

func machineText(prediction *analyze.Prediction, s *analyze.Scenario) string {
	text := words.Count(prediction.Nodes, "node") + ", each with one link."
	if s.Compute != nil {
		text += fmt.Sprintf(" Work takes %g times as long.", *s.Compute)
	}
	return text
}

func toleranceText(prediction *analyze.Prediction) string {
	if prediction.LatencyTolerance == nil {
		return "No latency makes the run 5% longer."
	}
	text := words.Duration(*prediction.LatencyTolerance) + " more latency makes the run 5% longer"
	if len(prediction.Table) > 1 {
		return text + " than in the first row."
	}
	return text + "."
}

// moverTable lists the sites of the forecast that lies furthest from the baseline.
func (p *page) moverTable(prediction *analyze.Prediction) {
	const mostSites, longestSite, besideLargest = 5, 64, 100
	f := prediction.Furthest()
	rows := [][]string{{"Sites that move most, time on a rank", "fitted", "predicted"}}
	if len(prediction.Table) > 1 {
		rows[0][0] += fmt.Sprintf(" at %s and %s", words.Duration(f.Network.Latency), words.Bandwidth(f.Network.Bandwidth))
	}
	move := func(s analyze.SiteForecast) time.Duration { return (s.Predicted - s.Baseline).Abs() }
	for _, s := range f.Sites[:min(len(f.Sites), mostSites)] {
		if move(s) >= move(f.Sites[0])/besideLargest {
			name := strings.TrimSpace(strings.TrimPrefix(s.Function, "MPI_") + "  " + words.ShortenSite(s.Text, longestSite))
			rows = append(rows, []string{name, words.Duration(s.Baseline), words.Duration(s.Predicted)})
		}
	}
	p.table(rows)
}
