package symbols

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

// GNU's addr2line is the second source, at every address of the program's own functions.
func TestLinesEqualThoseOfAddr2line(t *testing.T) {
	program := mpitest.OpenMPI.Compile(t, "hard_cases.c", "-g", "-O2")
	f := must(elf.Open(program))
	defer f.Close()
	symbols := must(f.Symbols())
	main := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" })]
	m := &module{name: "app", path: program}
	var addresses, got []string
	for address := main.Value; address < main.Value+main.Size; address += 7 {
		addresses = append(addresses, fmt.Sprintf("%#x", address))
		for _, frame := range m.frames(address) {
			got = append(got, frame.Function, fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line))
		}
	}
	listing := must(exec.Command("addr2line", append([]string{"--functions", "--inlines", "--basenames", "-e", program}, addresses...)...).Output())
	i := 0
	for line := range strings.Lines(string(listing)) {
		if want := strings.Fields(line)[0]; i >= len(got) || got[i] != want {
			t.Fatalf("line %d of addr2line is %s, and here it is %v", i, want, got[min(i, len(got)):min(i+1, len(got))])
		}
		i++
	}
	if i != len(got) || i < 2*len(addresses) {
		t.Errorf("addr2line has %d lines for %d addresses, and here there are %d", i, len(addresses), len(got))
	}
}

func FuzzModule(f *testing.F) {
	f.Add("app 1 2 /no/such file\n", "app+0x10<main+0x4", []byte(elf.ELFMAG+"\x02\x01\x01"))
	f.Fuzz(func(t *testing.T, noteText, site string, content []byte) {
		if n, ok := parseNote(noteText); ok && !strings.HasSuffix(noteText, " "+n.path+"\n") {
			t.Errorf("%q was read as %+v", noteText, n)
		}
		path := filepath.Join(t.TempDir(), "app")
		must(0, os.WriteFile(path, content, 0o666))
		b := trace.NewBuilder()
		r := &Resolver{builder: b, modules: []*module{{name: "app", path: path}}, defined: map[string]bool{}}
		r.Define(site)
		if built := must(b.Finish()); built.Frames(site) != nil && built.SiteText(site) == "" && !strings.Contains(site, "<") {
			t.Errorf("%q has frames and no text", site)
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
