package symbols

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/trace"
)

// module is a program or a shared library. It is read when it is first needed.
type module struct {
	name string
	path string // empty if the file cannot be used

	loaded    bool
	exports   map[string]uint64
	functions []elf.Symbol             // ordered by address
	debug     *debugInfo               // or nil
	found     map[uint64][]trace.Frame // many stacks pass through one address
}

// tolerate runs something that reads ELF or DWARF. Go's packages may panic on a damaged file, which here only costs the names.
func tolerate(read func()) {
	defer func() { _ = recover() }()
	read()
}

func (m *module) load() {
	if !m.loaded && m.path != "" {
		m.loaded = true
		tolerate(m.read)
	}
}

func (m *module) read() {
	f, err := elf.Open(m.path)
	if err != nil {
		return
	}
	defer f.Close()
	dynamic, _ := f.DynamicSymbols() // either table may be absent
	static, _ := f.Symbols()
	m.exports = map[string]uint64{}
	for _, s := range dynamic {
		if s.Section != elf.SHN_UNDEF {
			m.exports[s.Name] = s.Value
		}
	}
	withDebug := f
	if separate := openDebugFile(f, m.path); separate != nil {
		defer separate.Close()
		more, _ := separate.Symbols()
		withDebug, static = separate, append(static, more...)
	}
	m.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || s.Size == 0
	})
	slices.SortStableFunc(m.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	if data, err := withDebug.DWARF(); err == nil {
		m.debug = indexUnits(data)
	}
}

// exported returns the address of a symbol that the dynamic linker knows.
func (m *module) exported(name string) (uint64, bool) {
	m.load()
	address, found := m.exports[name]
	return address, found
}

// frames returns at least one frame. Do not modify them.
func (m *module) frames(address uint64) []trace.Frame {
	if m.found == nil {
		m.found = map[uint64][]trace.Frame{}
	}
	if m.found[address] == nil {
		m.found[address] = m.lookUp(address)
	}
	return m.found[address]
}

func (m *module) lookUp(address uint64) []trace.Frame {
	m.load()
	var frames []trace.Frame
	if m.debug != nil {
		tolerate(func() { frames = m.debug.frames(address) })
	}
	if len(frames) == 0 {
		frames = make([]trace.Frame, 1)
	}
	outermost := &frames[len(frames)-1]
	outermost.Function = cmp.Or(outermost.Function, m.functionAt(address))
	for i := range frames {
		frames[i].Module, frames[i].Offset = m.name, address
	}
	return frames
}

// functionAt goes by the symbol tables, which a program has unless it was stripped.
func (m *module) functionAt(address uint64) string {
	i := sort.Search(len(m.functions), func(i int) bool { return m.functions[i].Value > address }) - 1
	if i < 0 || address-m.functions[i].Value >= m.functions[i].Size {
		return ""
	}
	name, _, _ := strings.Cut(m.functions[i].Name, ".") // a compiler's copy is such as "solve.constprop.0"
	return demangle.Site(name)
}
