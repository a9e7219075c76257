package trace

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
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
// Only a frame with neither a function nor a file is given by its address.
func (f Frame) String() string {
	place := path.Base(f.File)
	switch {
	case f.File == "" && (f.Function != "" || f.Module == ""):
		return f.Function
	case f.File == "":
		return fmt.Sprintf("%s+%#x", f.Module, f.Offset)
	case f.Line > 0:
		place += ":" + strconv.Itoa(f.Line)
	}
	if f.Function == "" {
		return place
	}
	return f.Function + ", " + place
}

// Short is String for a narrow column. It leaves out the namespaces before a class, and a library's version.
func (f Frame) Short() string {
	f.Function = demangle.WithoutNamespaces(f.Function)
	f.Module, _, _ = strings.Cut(f.Module, ".so")
	f.Module, _, _ = strings.Cut(f.Module, ".cpython-")
	return f.String()
}

// Place returns what is the same for all calls from one place in the source. A compiler may copy a line to several addresses.
func (f Frame) Place() Frame {
	if f.Line > 0 {
		f.Offset = 0
	}
	f.Root = false
	return f
}

// Scope returns what is the same for all calls from one function. If that has no name, it is the frame itself.
func (f Frame) Scope() Frame {
	if f.Function != "" {
		f.Line, f.Offset = 0, 0
	}
	return f.Place()
}

func (f Frame) isNamed() bool { return f.Function != "" || f.File != "" }

// DefineSite states where a site is in the source: first the frame that calls MPI, and then its callers.
// A Selection can use the frames' functions as markers only if this comes before the site's first event.
func (b *Builder) DefineSite(site string, frames []Frame) {
	if len(frames) == 0 {
		return
	}
	frames = slices.Clone(frames)
	for i, f := range frames {
		// A symbol that several libraries have comes without its library.
		if function := demangle.Site(f.Module); f.Function == "" && function != f.Module {
			frames[i].Function, frames[i].Module = function, ""
		}
	}
	b.sitesMu.Lock()
	defer b.sitesMu.Unlock()
	if b.trace.frames == nil {
		b.trace.frames = map[string][]Frame{}
	}
	b.trace.frames[site] = frames
}

// Frames returns where a site is in the source, innermost first, or nil if the trace does not say. Do not modify the slice.
func (t *Trace) Frames(site string) []Frame { return t.frames[site] }

// Stack returns a site's Frames, or else those that its own spelling holds, with C++ and Fortran names demangled.
// A site that is only a label or a region is one frame, with that as its function. Do not modify the slice.
func (t *Trace) Stack(site string) []Frame {
	if frames := t.frames[site]; frames != nil {
		return frames
	}
	return parseStack(site)
}

// HasStack reports whether each frame of a site's Stack is one place in the program, and not only a function.
func (t *Trace) HasStack(site string) bool { return t.frames[site] != nil || isSpelledStack(site) }

// isSpelledStack recognises a stack whose frames have offsets, and so tell one call in a function from another.
func isSpelledStack(site string) bool { return strings.Count(site, "+0x") > 1 }

var recordedFrameEnd = regexp.MustCompile(`(\+0x[0-9a-f]+)<`)

// parseStack splits a stack that the recorder or another tracer wrote. A comma between parameters does not count.
func parseStack(site string) (frames []Frame) {
	text := recordedFrameEnd.ReplaceAllString(demangle.OwnFrames(site), "$1,")
	depth, start, bySymbol := 0, 0, strings.Contains(site, ", ")
	for i, r := range text + "," {
		switch {
		case r == '(' || r == '<':
			depth++
		case r == ')' || r == '>':
			depth--
		case r == ',' && depth <= 0 || i == len(text):
			if name := strings.TrimSpace(text[start:i]); name != "" {
				frames = append(frames, parseFrame(name, bySymbol))
			}
			start = i + 1
		}
	}
	return frames
}

// parseFrame reads "symbol+0x1c" or "module+0x12ab". A plain word is a symbol only if the tracer is known to give those.
func parseFrame(text string, bySymbol bool) Frame {
	name, digits, _ := strings.Cut(text, "+0x")
	offset, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || name == "" {
		return Frame{Function: demangle.Site(text)}
	}
	if function := demangle.Site(name); function != name || bySymbol && !strings.Contains(name, ".") {
		return Frame{Function: demangle.WithoutClone(function), Offset: offset}
	}
	return Frame{Module: name, Offset: offset}
}

// SiteIsIn reports whether a site lies in the function, region or line of a name, or was called from there.
// The name may be any that the site or one of its frames is shown by, and may lack a namespace, class or module.
func (t *Trace) SiteIsIn(site, name string) bool { return siteIsIn(site, t.frames[site], name) }

func (b *Builder) siteIsIn(site, name string) bool {
	b.sitesMu.RLock()
	frames := b.trace.frames[site]
	b.sitesMu.RUnlock()
	return siteIsIn(site, frames, name)
}

func siteIsIn(site string, frames []Frame, name string) bool {
	if sameName(name, site) {
		return true
	}
	if frames == nil {
		frames = parseStack(site)
	}
	// In "callee ← caller", each must be there, and in that order.
	for part := range strings.SplitSeq(name, "←") {
		at := slices.IndexFunc(frames, func(f Frame) bool { return f.IsCalled(part) })
		if at < 0 {
			return false
		}
		frames = frames[at+1:]
	}
	return true
}

// IsCalled reports whether a name stands for the frame's function or for its place. An ellipsis stands for any text.
func (f Frame) IsCalled(name string) bool {
	name = strings.TrimSpace(name)
	line := Frame{File: f.File, Line: f.Line}
	spellings := []string{f.Function, strings.TrimSuffix(f.Function, "_"), f.String(), f.Short(), line.String()} // Fortran's symbols end in _
	if f.Offset > 0 {
		spellings = append(spellings, fmt.Sprintf("%s+%#x", cmp.Or(f.Module, f.Function), f.Offset))
	}
	if !f.isNamed() && !strings.Contains(f.Module, ".") {
		spellings = append(spellings, f.Module) // the recorder spells a symbol as it does a program
	}
	head, tail, isCut := strings.Cut(name, "…")
	return name != "" && slices.ContainsFunc(spellings, func(text string) bool {
		if isCut {
			return strings.HasPrefix(text, head) && strings.HasSuffix(text, tail)
		}
		return text == name || strings.HasSuffix(text, "::"+name) || text == f.Function && strings.HasSuffix(text, "."+name)
	})
}
