package paraver

import (
	"bufio"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/trace"
)

// Extrae's types of event. A call's value names its function at the entry, and is 0 at the return.
const (
	firstCallType, lastCallType = 50000001, 50000005
	fileBytesType               = 50000110
	accessBytesType             = 50001000
	sentType                    = 50100001
	receivedType                = 50100002
	rootType                    = 50100003
	commType                    = 50100004
	// The callers' functions and lines have these types plus their level, which counts from 1.
	callerType, callerLineType, mostCallers = 70000000, 80000000, 100
)

// labels are the names that a .pcf file gives to the values of each type.
type labels struct {
	name   string // of the file
	values map[int64]map[int64]string
}

func readLabels(records string) (*labels, error) {
	path := sibling(records, ".pcf")
	if path == "" {
		name := anyName.ReplaceAllLiteralString(filepath.Base(records), "") + ".pcf"
		return nil, inputerr.Errorf(records, "only a Paraver trace's .pcf file names its calls; put %s beside the trace, and give the trace's path", name)
	}
	text, err := source.OpenText(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()

	l := &labels{name: filepath.Base(path), values: map[int64]map[int64]string{}}
	var section string
	var values map[int64]string // which all types of one section share
	lines := newScanner(text)
	number := 1
	for ; lines.Scan(); number++ {
		first, label := cutWord(lines.Text())
		id, err := strconv.ParseInt(first, 10, 64)
		switch {
		case first == "" || first[0] == '#':
		case err != nil:
			if section = first; section == "EVENT_TYPE" || values == nil {
				values = map[int64]string{}
			}
		case section == "VALUES":
			values[id] = label
		case section == "EVENT_TYPE":
			word, _ := cutWord(label) // after the colour
			if id, err := strconv.ParseInt(word, 10, 64); err == nil && l.values[id] == nil {
				l.values[id] = values
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, inputerr.InFile(path, inputerr.AtLine(number, err))
	}
	return l, nil
}

// longestLine is enough for the header of a run on millions of ranks.
const longestLine = 64 << 20

func newScanner(text *source.Text) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 256<<10), longestLine)
	return lines
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

var (
	// shortened matches a label that Extrae has cut in its middle, and then gives in full.
	shortened = regexp.MustCompile(`^.*?\.\..*? \[(.*)\]$`)
	// place matches "85 (solver.f90, app)".
	place = regexp.MustCompile(`^(\d+) \(([^,]*?)(?:, (.*))?\)$`)
	// parameters matches those of a C++ function.
	parameters = regexp.MustCompile(`(operator\(\)|[\w>\]])\(.*`)
)

// whole returns a label, or nothing where Extrae found no name.
func (l *labels) whole(eventType, value int64) string {
	label := shortened.ReplaceAllString(l.values[eventType][value], "$1")
	if value == 0 || strings.Contains(label, "Unresolved") || strings.Contains(label, "_NOT_Found") {
		return ""
	}
	return label
}

// caller is the values of one level of a call's stack.
type caller struct{ function, line int64 }

// frames returns those that are known, up to main.
func (l *labels) frames(callers []caller) (frames []trace.Frame) {
	for level, c := range callers {
		function := l.whole(callerType+1+int64(level), c.function)
		f := trace.Frame{Function: demangle.Site(parameters.ReplaceAllString(function, "$1"))}
		if found := place.FindStringSubmatch(l.whole(callerLineType+1+int64(level), c.line)); found != nil {
			f.Line, _ = strconv.Atoi(found[1])
			f.File, f.Module = found[2], found[3]
		}
		if f != (trace.Frame{}) {
			f.Root = f.Function == "main"
			frames = append(frames, f)
		}
		if f.Root {
			break
		}
	}
	return frames
}
