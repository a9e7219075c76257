// Package symbols finds the function, file and line of a recorded call site, in the program's ELF and DWARF.
//
// The recorder spells a site as "module+0x12ab" or "symbol+0x1c", followed by "@" and the hash of its stack. It leaves
// the stacks in the trace's folder, and a note that says where each module is. Those serve until the sites are stored in the trace.
package symbols

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/trace"
)

// NotePrefix starts the name of each note's file.
const NotePrefix = ".module-"

// Resolver defines the sites of one recording. It is safe for concurrent use.
type Resolver struct {
	builder *trace.Builder
	folder  string
	modules []*module

	mu      sync.Mutex
	defined map[string]bool
	stacks  map[string]rankmeta.Stack // by hash
	frames  int                       // in the sites so far
}

// Open returns the resolver for a folder's notes, or nil if it has none.
// A module that has changed since the run is not used, and the builder gets a remark on it.
func Open(folder string, b *trace.Builder) *Resolver {
	entries, _ := os.ReadDir(folder) // the trace's reader reports a bad folder
	r := &Resolver{builder: b, folder: folder, defined: map[string]bool{}, stacks: map[string]rankmeta.Stack{}}
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), NotePrefix) || !e.Type().IsRegular() {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(folder, e.Name()))
		n, ok := parseNote(string(text))
		if !ok {
			continue
		}
		m := &module{name: n.name}
		if info, err := os.Stat(n.path); err == nil && info.Mode().IsRegular() && info.Size() == n.size && info.ModTime().Unix() == n.modified {
			m.path = n.path
		} else {
			remark := fmt.Sprintf("%s is missing here or has changed since the run, so its sites have no source lines", filepath.Base(n.path))
			b.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: remark})
		}
		r.modules = append(r.modules, m)
	}
	if r.modules == nil {
		return nil
	}
	return r
}

// note is what the recorder wrote of a module.
type note struct {
	name, path     string
	size, modified int64
}

func parseNote(text string) (note, bool) {
	line, whole := strings.CutSuffix(text, "\n")
	fields := strings.SplitN(line, " ", 4)
	if !whole || len(fields) < 4 {
		return note{}, false
	}
	size, errSize := strconv.ParseInt(fields[1], 10, 64)
	modified, errTime := strconv.ParseInt(fields[2], 10, 64)
	return note{fields[0], fields[3], size, modified}, errSize == nil && errTime == nil && filepath.IsAbs(fields[3])
}

// ReadStacks comes before Define for the sites of a rank. On a nil Resolver it does nothing.
func (r *Resolver) ReadStacks(rank int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rankmeta.ReadStacks(r.folder, rank, r.stacks)
}

// Define gives the builder a site's frames, if any of them has a name. On a nil Resolver it does nothing.
func (r *Resolver) Define(site string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.defined[site] {
		return
	}
	site = strings.Clone(site)
	r.defined[site] = true
	frames := r.stackOf(site[strings.LastIndex(site, "@")+1:])
	if frames == nil {
		for spelled := range strings.SplitSeq(site, "<") { // a log of version 1 spells each frame
			frames = append(frames, r.framesOf(spelled)...)
		}
	}
	if len(frames) > 1 || slices.ContainsFunc(frames, func(f trace.Frame) bool { return f.Function != "" || f.File != "" || f.Root }) {
		r.define(site, frames)
	}
}

func (r *Resolver) define(name string, frames []trace.Frame) {
	if r.frames += len(frames); r.frames > mostFrames && len(frames) > 1 {
		frames = frames[:1]
		r.builder.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: "the stacks have more than 16 million frames in all, so some keep only one"})
	}
	r.builder.DefineSite(name, frames)
}

// DefineSampled gives the builder the frames of a sample's stack, and returns a name for them.
// The many addresses within one line, or within a function that has no lines, get the same.
func (r *Resolver) DefineSampled(stack string) string {
	if r == nil {
		return stack
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	frames := r.stackOf(strings.TrimPrefix(stack, trace.SampledStack))
	if frames == nil {
		return stack
	}
	hash := fnv.New64a()
	for i := range frames {
		if frames[i].Function != "" {
			frames[i].Offset = 0
		}
		fmt.Fprintln(hash, frames[i].Function, filepath.Base(frames[i].File), frames[i].Line, frames[i].Module, frames[i].Offset, frames[i].Root)
	}
	name := fmt.Sprintf("%s%016x", trace.SampledStack, hash.Sum64())
	if !r.defined[name] {
		r.defined[name] = true
		r.define(name, frames)
	}
	return name
}

const (
	// deepestStack is the recorder's limit. It also ends a damaged tree that has a cycle.
	deepestStack = 1024
	// mostFrames keeps a trace well within what a reader accepts.
	mostFrames = 16_000_000
)

// stackOf returns the frames of a stack in the recorder's tree, the innermost first.
func (r *Resolver) stackOf(hash string) (frames []trace.Frame) {
	for range deepestStack {
		s, known := r.stacks[hash]
		if !known {
			break
		}
		if s.Module == "" {
			frames = append(frames, scriptFrame(s.Frame))
		} else {
			frames = append(frames, r.framesAt(s.Module, s.Offset)...)
		}
		frames[len(frames)-1].Root, hash = s.Root, s.Caller
	}
	return frames
}

// installedScript matches the file of a Python package, or of the standard library.
var installedScript = regexp.MustCompile(`^.*/(?:(?:site|dist)-packages/([^/.]+)|lib(?:64)?/python3[.\dt]*/)`)

// scriptFrame gives a Python frame its package as the module. What is installed counts as the system's, wherever it lies.
func scriptFrame(f trace.Frame) trace.Frame {
	f.Module = "python"
	if found := installedScript.FindStringSubmatch(f.File); found != nil {
		f.Module, f.File = cmp.Or(found[1], f.Module), "/usr/lib/python3/"+found[1]+f.File[len(found[0]):]
	}
	return f
}

// framesOf returns the frames at one address: several, where functions were inlined.
func (r *Resolver) framesOf(spelled string) []trace.Frame {
	plus := strings.LastIndex(spelled, "+0x")
	if plus < 0 {
		return nil
	}
	name := spelled[:plus]
	offset, err := strconv.ParseUint(spelled[plus+len("+0x"):], 16, 64)
	if err != nil {
		return nil
	}
	return r.framesAt(name, offset)
}

// framesAt takes an offset in a module, or from a symbol.
func (r *Resolver) framesAt(name string, offset uint64) []trace.Frame {
	m, base := r.find(name)
	if m == nil {
		return []trace.Frame{{Module: name, Offset: offset}}
	}
	return m.frames(base + offset)
}

// find returns the module that a name stands for, and the address from which offsets count.
// It returns nil if the name fits no module, or more than one.
func (r *Resolver) find(name string) (found *module, base uint64) {
	isModule := slices.ContainsFunc(r.modules, func(m *module) bool { return m.name == name })
	for _, m := range r.modules {
		address, fits := uint64(0), m.name == name
		if !isModule {
			address, fits = m.exported(name)
		}
		if fits && found != nil {
			return nil, 0
		}
		if fits {
			found, base = m, address
		}
	}
	return found, base
}
