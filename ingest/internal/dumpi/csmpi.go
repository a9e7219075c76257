package dumpi

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sort"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// sample is the call stack of one call, which index counts among those of its function.
type sample struct {
	index int
	site  string
}

// samples are the stacks that CSMPI took of one function's calls.
type samples struct {
	left  []sample
	calls int
	// countsPolls means that CSMPI counted failed polls too. That is a setting, which its file does not state.
	countsPolls bool
}

// callStacks are a rank's samples, by function name. ANACIN-X runs CSMPI along with DUMPI.
type callStacks map[string]*samples

// next returns the stack of a call, or nothing. It must see every record, in the order of the file.
func (c callStacks) next(r *record) string {
	s := c[r.Name]
	if s == nil || len(s.left) == 0 || r.foundNothing() && !s.countsPolls {
		return ""
	}
	s.calls++
	if s.left[0].index != s.calls-1 {
		return ""
	}
	site := s.left[0].site
	s.left = s.left[1:]
	return site
}

// foundNothing reports whether a call is a failed poll in the eyes of CSMPI.
func (r *record) foundNothing() bool {
	return r.NonBlocking && (r.has(argFlag) && r.arg[argFlag] == 0 || r.role == completeSome && r.arg[argCount] <= 0)
}

// readCallStacks reads the files that CSMPI left beside a rank's, if any.
func (t *translator) readCallStacks() error {
	stem := filepath.Join(filepath.Dir(t.process.path), fmt.Sprint("rank_", t.process.rank))
	stacks, err := readSamples(stem)
	for _, l := range layouts() {
		if l == nil || stacks[l.Name] == nil || len(stacks[l.Name].left) == 0 {
			continue
		}
		s := stacks[l.Name]
		last, calls := s.left[len(s.left)-1].index, t.process.calls[l.number]
		s.countsPolls = last >= calls-t.process.failedPolls[l.number]
		if last >= calls && t.process.cut == "" {
			t.remark(trace.NoteRemark, "the CSMPI files have more calls of %s than the trace, so those stacks are ignored", l.Name)
			delete(stacks, l.Name)
		}
	}
	t.samples = stacks
	return err
}

func readSamples(stem string) (callStacks, error) {
	table, err := readSymbols(stem + ".symtab")
	if err != nil {
		return nil, err
	}
	var (
		stacks   = callStacks{}
		function string
		sites    map[string]string
	)
	err = eachLine(stem+".csmpi", func(line string) error {
		if name, ok := strings.CutPrefix(line, "Callstacks for MPI Function:"); ok {
			function, sites = strings.TrimSpace(name), map[string]string{}
			stacks[function] = &samples{}
			return nil
		}
		number, frames, _ := strings.Cut(line, ",")
		index, err := strconv.Atoi(number)
		s := stacks[function]
		if err != nil || index < 0 || s == nil || len(s.left) > 0 && index <= s.left[len(s.left)-1].index {
			return fmt.Errorf("%.40q is neither the heading of a function nor its next call stack", line)
		}
		if sites[frames] == "" {
			sites[frames] = table.describe(strings.Fields(frames))
		}
		s.left = append(s.left, sample{index, sites[frames]})
		return nil
	})
	return stacks, err
}

type symbol struct {
	address uint64
	name    string
}

// symbols are ordered by address.
type symbols []symbol

func readSymbols(path string) (symbols, error) {
	var table symbols
	err := eachLine(path, func(line string) error {
		number, name, _ := strings.Cut(line, "\t")
		address, err := strconv.ParseUint(number, 0, 64)
		if err != nil {
			return fmt.Errorf("%.40q is not an address", number)
		}
		table = append(table, symbol{address, name})
		return nil
	})
	sort.SliceStable(table, func(i, j int) bool { return table[i].address < table[j].address })
	return table, err
}

// describe joins a stack's frames as ANACIN-X does. Named ones start at the caller of the MPI function.
func (table symbols) describe(frames []string) string {
	for i, frame := range frames {
		address, err := strconv.ParseUint(frame, 0, 64)
		if after := sort.Search(len(table), func(i int) bool { return table[i].address > address }); err == nil && after > 0 {
			frames[i] = words.Shorten(table[after-1].name, trace.MaxNameLength/1024)
		}
	}
	return words.Shorten(demangle.OwnFrames(strings.Join(frames, ", ")), trace.MaxNameLength/4)
}

// eachLine visits the lines of a file that may be absent, but for blank ones and one that is cut off.
func eachLine(path string, visit func(line string) error) error {
	text, err := source.OpenText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer text.Close()
	lines := bufio.NewReaderSize(text, trace.MaxNameLength)
	for number := 1; ; number++ {
		raw, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if errors.Is(err, bufio.ErrBufferFull) {
			err = fmt.Errorf("it is longer than the limit of %d bytes", trace.MaxNameLength)
		}
		if line := strings.TrimSpace(string(raw)); err == nil && line != "" {
			err = visit(line)
		}
		if err != nil {
			return inputerr.InFile(path, inputerr.AtLine(number, err))
		}
	}
}
