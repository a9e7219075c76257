package analyze

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/trace"
)

// SiteShare is how much of a difference one place in the program has.
type SiteShare struct {
	// Site is the call site or stack, and empty if the trace has none.
	Site     string `json:"site"`
	Function string `json:"function"`
	// Vertices counts those without a counterpart, and Share is their part of all such.
	Vertices int     `json:"vertices"`
	Share    float64 `json:"share"`
	// Source is the site as a person reads it, where that differs from Site.
	Source string `json:"source,omitempty"`
}

// rawSite is a site as an event has it.
type rawSite struct {
	site     string
	function *trace.Function
}

func rawSiteOf(g *graph.Graph, vertex int) rawSite {
	r, event := g.Locate(vertex)
	return rawSite{r.Site(event), r.Function(event)}
}

// callSite is a site with its source, and so needs no trace.
type callSite struct{ site, function, source, place string }

// spell trims the site, because ANACIN-X ends a stack with a newline.
func (s rawSite) spell(t *trace.Trace) callSite {
	source := demangle.WithoutLoadAddresses(t.SiteText(s.site))
	place := source
	// A text leaves out addresses and most callers, and which callers it names depends on the run's other sites.
	if t.HasStack(s.site) {
		place = ""
		for _, f := range t.Stack(s.site) {
			place += f.String() + "\n"
		}
	}
	return callSite{strings.TrimSpace(s.site), s.function.Name, source, place}
}

// ownSource returns the source, unless that only repeats the site.
func (s callSite) ownSource() string {
	if s.source == s.site {
		return ""
	}
	return s.source
}

// siteKey is the same for one place in two runs, although its address may move from run to run and from build to build.
type siteKey struct{ place, function string }

func (s callSite) key() siteKey { return siteKey{s.place, s.function} }

// keepFirstSpelling keeps the alphabetically first, so that the order of the calls does not matter.
func keepFirstSpelling(spellings map[siteKey]callSite, s callSite) {
	if kept, known := spellings[s.key()]; !known || s.site < kept.site {
		spellings[s.key()] = s
	}
}

// siteTally counts the vertices without a counterpart. It is safe for concurrent use.
type siteTally struct {
	mu        sync.Mutex
	counts    map[siteKey]int
	spellings map[siteKey]callSite
	total     int
}

func (t *siteTally) add(counts map[callSite]int, weight int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts, t.spellings = map[siteKey]int{}, map[siteKey]callSite{}
	}
	for site, n := range counts {
		t.counts[site.key()] += weight * n
		t.total += weight * n
		keepFirstSpelling(t.spellings, site)
	}
}

func (t *siteTally) ranked() []SiteShare {
	shares := make([]SiteShare, 0, len(t.counts))
	for key, n := range t.counts {
		s := t.spellings[key]
		shares = append(shares, SiteShare{s.site, s.function, n, fraction(n, t.total), s.ownSource()})
	}
	slices.SortFunc(shares, func(a, b SiteShare) int {
		return cmp.Or(b.Vertices-a.Vertices, cmp.Compare(a.Site, b.Site), cmp.Compare(a.Function, b.Function))
	})
	return shares
}
