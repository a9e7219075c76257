package analyze

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
)

// SiteShare is how much of a difference one place in the program has.
type SiteShare struct {
	// Site is the call site or stack, and empty if the trace has none.
	Site     string `json:"site"`
	Function string `json:"function"`
	// Vertices counts those without a counterpart, and Share is their part of all such.
	Vertices int     `json:"vertices"`
	Share    float64 `json:"share"`
}

type callSite struct{ site, function string }

// siteOf trims the site, because ANACIN-X ends a stack with a newline.
func siteOf(g *graph.Graph, vertex int) callSite {
	r, event := g.Locate(vertex)
	return callSite{strings.TrimSpace(r.Site(event)), r.Function(event).Name}
}

// siteTally counts the vertices without a counterpart. It is safe for concurrent use.
type siteTally struct {
	mu     sync.Mutex
	counts map[callSite]int
	total  int
}

func (t *siteTally) add(counts map[callSite]int, weight int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[callSite]int{}
	}
	for site, n := range counts {
		t.counts[site] += weight * n
		t.total += weight * n
	}
}

func (t *siteTally) ranked() []SiteShare {
	shares := make([]SiteShare, 0, len(t.counts))
	for s, n := range t.counts {
		shares = append(shares, SiteShare{s.site, s.function, n, fraction(n, t.total)})
	}
	slices.SortFunc(shares, func(a, b SiteShare) int {
		return cmp.Or(b.Vertices-a.Vertices, cmp.Compare(a.Site, b.Site), cmp.Compare(a.Function, b.Function))
	})
	return shares
}
