package symbols

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/trace"
)

// debugInfo is a module's DWARF. Only the compilation units that hold a site are read in full.
type debugInfo struct {
	data  *dwarf.Data
	units []*unit
}

// scope is a compilation unit, a function or an inlined call, with its addresses.
type scope struct {
	entry  *dwarf.Entry
	ranges [][2]uint64
}

type unit struct {
	scope
	loaded    bool
	functions []scope // each before the calls that were inlined into it
	lines     []lineRange
	files     []*dwarf.LineFile
}

type lineRange struct {
	from, to uint64
	file     *dwarf.LineFile
	line     int
}

// holds ignores ranges from 0, which is where a linker leaves the functions that it discarded.
func (s *scope) holds(address uint64) bool {
	return slices.ContainsFunc(s.ranges, func(r [2]uint64) bool { return r[0] != 0 && r[0] <= address && address < r[1] })
}

func indexUnits(data *dwarf.Data) *debugInfo {
	d := &debugInfo{data: data}
	for r := data.Reader(); ; r.SkipChildren() {
		entry, err := r.Next()
		if entry == nil || err != nil {
			return d
		}
		if ranges, _ := data.Ranges(entry); len(ranges) > 0 {
			d.units = append(d.units, &unit{scope: scope{entry, ranges}})
		}
	}
}

// frames returns the functions that hold an address, the innermost first.
func (d *debugInfo) frames(address uint64) []trace.Frame {
	at := slices.IndexFunc(d.units, func(u *unit) bool { return u.holds(address) })
	if at < 0 {
		return nil
	}
	u := d.units[at]
	if !u.loaded {
		u.loaded = true
		u.readLines(d.data)
		u.readFunctions(d.data)
	}
	place := u.lineAt(address)
	var frames []trace.Frame
	for _, f := range slices.Backward(u.functions) {
		if !f.holds(address) {
			continue
		}
		place.Function = d.nameOf(f.entry)
		// gfortran gives some calls the line of their procedure's heading, which would make them all one place.
		// An inlined call keeps its line, since nothing else joins its addresses.
		if len(frames) == 0 && u.isFortran() && d.attribute(f.entry, dwarf.AttrDeclLine) == int64(place.Line) {
			place.Line = 0
		}
		frames = append(frames, place)
		if f.entry.Tag != dwarf.TagInlinedSubroutine {
			return frames
		}
		place = u.callOf(f.entry)
	}
	return append(frames, place)
}

func (u *unit) readLines(data *dwarf.Data) {
	r, _ := data.LineReader(u.entry)
	if r == nil {
		return
	}
	previous, discarded := dwarf.LineEntry{EndSequence: true}, false
	for next := (dwarf.LineEntry{}); r.Next(&next) == nil; previous = next {
		if previous.EndSequence {
			discarded = next.Address == 0
		} else if !discarded && previous.File != nil && next.Address > previous.Address {
			u.lines = append(u.lines, lineRange{previous.Address, next.Address, previous.File, previous.Line})
		}
	}
	u.files = r.Files()
}

func (u *unit) readFunctions(data *dwarf.Data) {
	r := data.Reader()
	r.Seek(u.entry.Offset)
	for depth := 0; ; {
		entry, err := r.Next()
		if entry == nil || err != nil {
			return
		}
		if entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine {
			if ranges, _ := data.Ranges(entry); len(ranges) > 0 {
				u.functions = append(u.functions, scope{entry, ranges})
			}
		}
		if entry.Children {
			depth++
		} else if entry.Tag == 0 {
			depth--
		}
		if depth <= 0 {
			return
		}
	}
}

func (u *unit) lineAt(address uint64) trace.Frame {
	for _, l := range u.lines {
		if l.from <= address && address < l.to {
			return trace.Frame{File: u.pathOf(l.file), Line: l.line}
		}
	}
	return trace.Frame{}
}

// pathOf completes a file's name, which DWARF 5 gives as the compiler was given it.
func (u *unit) pathOf(file *dwarf.LineFile) string {
	folder, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	if path.IsAbs(file.Name) || !path.IsAbs(folder) {
		return file.Name
	}
	return path.Join(folder, file.Name)
}

// callOf returns the place into which a function was inlined.
func (u *unit) callOf(inlined *dwarf.Entry) trace.Frame {
	file, known := inlined.Val(dwarf.AttrCallFile).(int64)
	line, _ := inlined.Val(dwarf.AttrCallLine).(int64)
	if !known || file < 0 || file >= int64(len(u.files)) || u.files[file] == nil {
		return trace.Frame{}
	}
	return trace.Frame{File: u.pathOf(u.files[file]), Line: int(line)}
}

func (u *unit) isFortran() bool {
	const f77, f90, f95, f03, f08, f18 = 0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d
	language, _ := u.entry.Val(dwarf.AttrLanguage).(int64)
	return slices.Contains([]int64{f77, f90, f95, f03, f08, f18}, language)
}

// nameOf prefers the linker's name where that tells the class or the module.
func (d *debugInfo) nameOf(function *dwarf.Entry) string {
	linkage, _ := d.attribute(function, dwarf.AttrLinkageName).(string)
	if spelled := demangle.Site(linkage); spelled != linkage {
		return spelled
	}
	name, _ := d.attribute(function, dwarf.AttrName).(string)
	return name
}

// attribute returns a value that stands with a function or with its declaration, or nil.
func (d *debugInfo) attribute(entry *dwarf.Entry, name dwarf.Attr) any {
	const mostHops = 8
	for range mostHops {
		origin, found := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if value := entry.Val(name); value != nil || !found {
			return value
		}
		r := d.data.Reader()
		r.Seek(origin)
		if entry, _ = r.Next(); entry == nil {
			break
		}
	}
	return nil
}
