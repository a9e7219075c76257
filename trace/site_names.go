package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
)

const (
	// A function with more calls than this does work of its own, and is no wrapper.
	mostCallsInWrapper = 6
	// A short function with so many callers serves the whole program. It takes more if its lines are known, since those are worth seeing.
	manyCallers, manyCallersWithLines = 3, 6
)

var (
	// binding matches the libraries and functions that only give MPI to another language.
	binding = regexp.MustCompile(`^(libmpi|libboost_mpi|mpi4py|MPI\.|(boost::mpi|MPI)::|(?i:p?mpi)_\w+_$)`)
	// operation matches the name of a function that stands for one of MPI's.
	operation = regexp.MustCompile(`(?i)send|recv|bcast|broadcast|reduce|gather|scatter|barrier|wait|alltoall|mpi`)
)

// OwnFrames returns a site's Stack from its first frame outside MPI's bindings and the program's wrappers.
// That frame is the site's place in every output. Do not modify the slice.
func (t *Trace) OwnFrames(site string) []Frame {
	if name := t.siteName(site); name != nil {
		return name.frames
	}
	// A label may have commas, and a stack without offsets is told from others only as a whole.
	if label := strings.TrimSpace(demangle.OwnFrames(site)); label != "" {
		return []Frame{parseFrame(label, false)}
	}
	return nil
}

// SiteText returns a site as a person reads it: its first own frame, such as "solve, cg.c:40".
// If that place is reached in several ways, " ← " and the caller that tells them apart follow.
func (t *Trace) SiteText(site string) string {
	frames := t.OwnFrames(site)
	if len(frames) == 0 {
		return ""
	}
	if name := t.siteName(site); name != nil && name.caller > 0 {
		return frames[0].String() + " ← " + frames[name.caller].String()
	}
	return frames[0].String()
}

// Source is a site as a person reads it, for JSON.
type Source struct {
	// Text is the SiteText. The rest is its first own frame, as far as that is known.
	Text string `json:"source,omitempty"`
	In   string `json:"source_function,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// SourceOf returns a site's Source.
func (t *Trace) SourceOf(site string) Source {
	frames := t.OwnFrames(site)
	if len(frames) == 0 {
		return Source{}
	}
	return Source{t.SiteText(site), frames[0].Function, frames[0].File, frames[0].Line}
}

// Callers returns the text of each of a site's OwnFrames but the first.
func (t *Trace) Callers(site string) (callers []string) {
	for i, f := range t.OwnFrames(site) {
		if i > 0 {
			callers = append(callers, f.String())
		}
	}
	return callers
}

// siteName is the own frames of a site whose frames are known.
type siteName struct {
	frames []Frame
	// caller is the index of the frame that tells the site from others with the same place, or 0.
	caller int
}

func (t *Trace) siteName(site string) *siteName {
	t.namingSites.Do(t.nameSites)
	return t.siteNames[site]
}

func (t *Trace) nameSites() {
	t.siteNames = map[string]*siteName{}
	for site, frames := range t.frames {
		if !strings.HasPrefix(site, SampledStack) {
			t.siteNames[site] = &siteName{frames: frames}
		}
	}
	for _, entry := range t.names.sites {
		if t.frames[entry.Name] == nil && isSpelledStack(entry.Name) {
			t.siteNames[entry.Name] = &siteName{frames: t.Stack(entry.Name)}
		}
	}
	var names []*siteName
	functions := functionUses{}
	for _, name := range t.siteNames {
		functions.add(name.frames)
		names = append(names, name)
	}
	for _, name := range names {
		name.frames = name.frames[functions.firstOwn(name.frames):]
		if slices.ContainsFunc(name.frames, isOpenMP) && !isOpenMP(name.frames[0]) {
			name.frames = slices.DeleteFunc(slices.Clone(name.frames), isOpenMP)
		}
	}
	findCallers(names)
}

// isOpenMP recognises the frames with which a runtime calls a parallel region.
func isOpenMP(f Frame) bool {
	return strings.HasPrefix(f.Module, "libgomp.") || strings.HasPrefix(f.Module, "libomp.") || strings.HasPrefix(f.Module, "libiomp5.")
}

// functionUses says how the stacks of a trace use each function. One without a name goes by its address.
type functionUses map[Frame]*functionUse

type functionUse struct {
	// The places in it that call, those that call it, and the functions that hold the latter. Only a few of each are kept.
	calls, callSites, callers        []Frame
	isBinding, isOperation, hasLines bool
}

func (uses functionUses) of(f Frame) *functionUse {
	use := uses[f.Scope()]
	if use == nil {
		use = &functionUse{hasLines: f.Line > 0, isOperation: operation.MatchString(f.Function)}
		use.isBinding = isOpenMP(f) || isSystemHeader(f.File) || binding.MatchString(f.Module) || binding.MatchString(f.Function)
		uses[f.Scope()] = use
	}
	return use
}

// isSystemHeader is false for a library that is installed as source, as Python's are.
func isSystemHeader(file string) bool {
	return strings.HasPrefix(file, systemFolder) && strings.Contains(file, "/include/") || strings.Contains(file, "/mpi4py/")
}

func (uses functionUses) add(frames []Frame) {
	keep := func(few *[]Frame, f Frame) {
		if len(*few) <= mostCallsInWrapper && !slices.Contains(*few, f) {
			*few = append(*few, f)
		}
	}
	for i, f := range frames {
		use := uses.of(f)
		keep(&use.calls, f.Place())
		if i+1 < len(frames) {
			keep(&use.callSites, frames[i+1].Place())
			keep(&use.callers, frames[i+1].Scope())
		}
	}
}

func (use *functionUse) isShort() bool { return len(use.calls) <= mostCallsInWrapper }

func (use *functionUse) servesMany() bool {
	if use.hasLines && !use.isOperation {
		return len(use.callers) >= manyCallersWithLines && use.isShort()
	}
	return len(use.callers) >= manyCallers && (use.isShort() || use.isOperation)
}

func (use *functionUse) isWrapper() bool {
	return use.servesMany() || len(use.calls) == 1 && len(use.callers) > 1 || use.isShort() && use.isOperation && len(use.callSites) > 1
}

// firstOwn returns the index of the frame that names a stack.
func (uses functionUses) firstOwn(frames []Frame) (own int) {
	// A wrapper takes along the functions that only pass its call on. One that serves many also takes its short helpers.
	passesOn := true
	for i := 0; i+1 < len(frames); i++ {
		use := uses.of(frames[i])
		if use.isBinding || use.servesMany() || passesOn && use.isWrapper() {
			own, passesOn = i+1, true
		} else if passesOn = passesOn && len(use.calls) == 1; !passesOn && (own == 0 || !use.isShort()) || own > 0 && !frames[i].isNamed() {
			break
		}
	}
	// The user's source says more than a library's symbol, and a symbol more than an address.
	hasSource := func(f Frame) bool { return f.File != "" && !uses.of(f).isBinding }
	hasName := func(f Frame) bool { return f.isNamed() && f.Function != "main" && !uses.of(f).isBinding }
	if i := slices.IndexFunc(frames[own:], hasSource); i >= 0 {
		return own + i
	}
	if i := slices.IndexFunc(frames[own:], hasName); i >= 0 {
		return own + i
	}
	if !frames[own].isNamed() {
		for i, f := range slices.Backward(frames[:own]) {
			if hasName(f) {
				return i
			}
		}
	}
	return own
}

// findCallers finds, for each stack, the first frame in which it differs from all others.
func findCallers(names []*siteName) {
	compare := func(a, b Frame) int {
		a, b = a.Place(), b.Place()
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), a.Line-b.Line,
			strings.Compare(a.Function, b.Function), strings.Compare(a.File, b.File), strings.Compare(a.Module, b.Module))
	}
	byFrames := func(a, b *siteName) int { return slices.CompareFunc(a.frames, b.frames, compare) }
	// Once they are sorted, the stack that shares most frames with another is next to it.
	slices.SortFunc(names, byFrames)
	distinct := slices.CompactFunc(slices.Clone(names), func(a, b *siteName) bool { return byFrames(a, b) == 0 })
	at := 0
	for _, name := range names {
		if byFrames(name, distinct[at]) != 0 {
			at++
		}
		for _, other := range distinct[max(0, at-1):min(at+2, len(distinct))] {
			common := 0
			for common < min(len(name.frames), len(other.frames)) && compare(name.frames[common], other.frames[common]) == 0 {
				common++
			}
			if other != distinct[at] {
				name.caller = max(name.caller, min(common, len(name.frames)-1))
			}
		}
		// Beside a name, an address adds nothing.
		for name.caller > 0 && name.frames[0].isNamed() && !name.frames[name.caller].isNamed() {
			name.caller = (name.caller + 1) % len(name.frames)
		}
	}
}
