package report

import (
	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/saturate"
)

// mostCells fit along a side of the heat map. With more ranks, a cell stands for several.
const mostCells = 128

// traffic is the matrix of messages, row by row, with sources down and destinations across.
type traffic struct {
	Ranks    int     `json:"ranks"`
	Step     int     `json:"step"` // ranks in a cell
	Side     int     `json:"side"`
	Messages []int   `json:"messages"`
	Bytes    []int64 `json:"bytes"`
}

func binTraffic(s *analyze.Stats) traffic {
	t := traffic{Ranks: s.Ranks, Step: max(1, (s.Ranks+mostCells-1)/mostCells)}
	t.Side = (s.Ranks + t.Step - 1) / t.Step
	t.Messages, t.Bytes = make([]int, t.Side*t.Side), make([]int64, t.Side*t.Side)
	for _, p := range s.Pairs {
		if p.Dest < s.Ranks {
			cell := p.Source/t.Step*t.Side + p.Dest/t.Step
			t.Messages[cell] += p.Messages
			t.Bytes[cell] = saturate.Add(t.Bytes[cell], p.Bytes)
		}
	}
	return t
}
