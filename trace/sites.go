package trace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
)

// Frame is one level of a site's call stack. A function that was inlined has a frame of its own.
type Frame struct {
	// Function is spelled as in the source, without parameters. It is empty if the program was stripped.
	Function string `json:"function,omitempty"`
	// File and Line are those of the call. They are empty if the program has no debug information.
	// In a Trace, File counts from the common folder of the module's sources, or from "<system>/" for one under /usr.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Module is the name of the program or library, and Offset the call's address within it.
	Module string `json:"module,omitempty"`
	Offset uint64 `json:"offset,omitempty"`
	// Root marks the frame with which its thread began, such as main. A stack that ends in it is whole; any other may have been cut short.
	Root bool `json:"root,omitempty"`
}

// String returns "function, file:line", or as much of that as is known. The file has no folder.
func (f Frame) String() string {
	place := fmt.Sprintf("%s+%#x", f.Module, f.Offset)
	switch {
	case f.File != "" && f.Line > 0:
		place = fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
	case f.File != "":
		place = path.Base(f.File)
	case f.Module == "":
		return f.Function
	}
	if f.Function == "" {
		return place
	}
	return f.Function + ", " + place
}

// DefineSite states where a site is in the source: first the frame that calls MPI, and then its callers.
// A Selection can use the frames' functions as markers only if this comes before the site's first event.
func (b *Builder) DefineSite(site string, frames []Frame) {
	if len(frames) == 0 {
		return
	}
	b.sitesMu.Lock()
	defer b.sitesMu.Unlock()
	if b.trace.frames == nil {
		b.trace.frames = map[string][]Frame{}
	}
	b.trace.frames[site] = slices.Clone(frames)
}

// Frames returns where a site is in the source, innermost first, or nil if the trace does not say. Do not modify the slice.
func (t *Trace) Frames(site string) []Frame { return t.frames[site] }

// SiteText returns a site as a person reads it: "function, file:line". If that is a wrapper which serves
// several callers, or lies in a library, " ← " and the caller follow. A site whose source the
// trace does not know keeps its spelling, with C++ and Fortran names demangled.
func (t *Trace) SiteText(site string) string {
	if t.frames[site] == nil {
		return strings.TrimSpace(demangle.Site(demangle.OwnFrames(site)))
	}
	t.spellingSites.Do(t.spellSites)
	return t.siteTexts[site]
}

// stack is a site's frames from the first that is worth showing.
type stack struct {
	site   string
	frames []Frame
	texts  []string
}

func (t *Trace) spellSites() {
	var stacks []stack
	for site, frames := range t.frames {
		s := stack{site: site, frames: withoutSystemFrames(frames)}
		for _, f := range s.frames {
			s.texts = append(s.texts, f.String())
		}
		stacks = append(stacks, s)
	}
	// Once they are sorted, the stack that shares most frames with another is next to it.
	slices.SortFunc(stacks, func(a, b stack) int { return slices.Compare(a.texts, b.texts) })
	sameTexts := func(a, b stack) bool { return slices.Equal(a.texts, b.texts) }
	distinct := slices.CompactFunc(slices.Clone(stacks), sameTexts)
	t.siteTexts = make(map[string]string, len(stacks))
	at := 0
	for _, s := range stacks {
		if !sameTexts(s, distinct[at]) {
			at++
		}
		caller := max(0, slices.IndexFunc(s.frames, func(f Frame) bool { return f.Module != s.frames[0].Module }))
		for _, neighbour := range []int{at - 1, at + 1} {
			if neighbour >= 0 && neighbour < len(distinct) {
				caller = max(caller, min(commonLength(s.texts, distinct[neighbour].texts), len(s.texts)-1))
			}
		}
		t.siteTexts[s.site] = s.texts[0]
		if caller > 0 {
			t.siteTexts[s.site] += " ← " + s.texts[caller]
		}
	}
}

// withoutSystemFrames starts a stack at the first frame with source of the user's own, if there is one.
func withoutSystemFrames(frames []Frame) []Frame {
	own := slices.IndexFunc(frames, func(f Frame) bool {
		return f.File != "" && !strings.HasPrefix(f.File, systemFolder)
	})
	return frames[max(own, 0):]
}

func commonLength(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// SiteIsIn reports whether a site lies in the function or region of a name, or was called from there.
// The name may lack the function's namespace, class or module.
func (t *Trace) SiteIsIn(site, name string) bool { return siteIsIn(site, t.frames[site], name) }

func (b *Builder) siteIsIn(site, name string) bool {
	b.sitesMu.RLock()
	frames := b.trace.frames[site]
	b.sitesMu.RUnlock()
	return siteIsIn(site, frames, name)
}

func siteIsIn(site string, frames []Frame, name string) bool {
	isNamed := func(function string) bool {
		return function == name || function == name+"_" || strings.HasSuffix(function, "::"+name) // Fortran's symbols end in _
	}
	if sameName(name, site) || slices.ContainsFunc(frames, func(f Frame) bool { return isNamed(f.Function) }) {
		return true
	}
	// Some tracers give a whole stack as the site.
	return slices.ContainsFunc(strings.Split(site, ", "), func(frame string) bool {
		symbol, _, _ := strings.Cut(frame, "+0x")
		return symbol == name || isNamed(demangle.Site(symbol))
	})
}
