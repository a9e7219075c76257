package proxy

import (
	"bufio"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// runtime has paragraphs that each define one name, and use only those before them. The last is main.
//
//go:embed runtime.c.txt
var runtime string

var (
	defines = regexp.MustCompile(`(?m)^static [\w *]*?(\w+)[(\[].*[;{}]$`)
	names   = regexp.MustCompile(`\w+[(\[]`)
)

// wrap breaks a line of C at its spaces.
func wrap(indent, later, text string) string {
	const width = 120
	return indent + strings.ReplaceAll(wordwrap.WrapString(text, uint(width-len(later))), "\n", "\n"+later) + "\n"
}

// printer writes the functions of the ranks and of the loops that several places share.
type printer struct {
	*program
	functions     strings.Builder
	series, parts int
}

func (p *program) print(out *bufio.Writer) {
	w := &printer{program: p}
	w.printRanks()
	var wrappers []string
	for _, name := range slices.Sorted(maps.Keys(p.wrappers)) {
		wrappers = append(wrappers, p.wrappers[name].code)
	}
	code := strings.Join(wrappers, "") + "\n" + w.functions.String()
	helpers, main, _ := strings.Cut(runtime, "int main(")

	w.printHeader(out)
	fmt.Fprint(out, usedBy(code, helpers)+code)
	w.printTables(out)
	fmt.Fprint(out, "\nint main("+main)
}

// usedBy returns the first paragraph of some helpers, and those that are used. Any other would cause a warning.
func usedBy(code, helpers string) (used string) {
	isUsed := map[string]bool{}
	use := func(text string) {
		for _, name := range names.FindAllString(text, -1) {
			isUsed[name[:len(name)-1]] = true
		}
	}
	use(code)
	for i, paragraph := range slices.Backward(strings.SplitAfter(helpers, "\n\n")) {
		name := defines.FindStringSubmatch(paragraph)
		if i == 0 || name != nil && (isUsed[name[1]] || name[1] == "statuses" && strings.Contains(used, "statuses")) {
			used = paragraph + used
			use(paragraph)
		}
	}
	return used
}

func (w *printer) printHeader(out *bufio.Writer) {
	ranks := len(w.mains)
	fmt.Fprintf(out, `/* A proxy of an MPI run on %s, written by tracecomp. It makes the run's calls with the same peers, tags,
   sizes and communicators, and spins for the recorded work between them. All its data is zeros.

       mpicc -O1 proxy.c -o proxy
       mpirun -n %d ./proxy [FACTOR]      FACTOR multiplies the work, so 0 skips it

`, words.Count(ranks, "rank"), ranks)
	for _, remark := range w.run.Remarks() {
		fmt.Fprint(out, wrap("   ", "   ", remark))
	}
	maker := max(w.handles, 2)
	fmt.Fprintf(out, `   In the code, next(n) is the next value of series n in the rank's table, and work(n) spends the time there. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORDED_SECONDS %.5e
enum { RANKS = %d, SERIES = %d, BUFFERED_BYTES = %d, NO_RANK = %d, ROOT = %d };
/* Communicators and requests have numbers. The last of each is for making communicators, and for blocking calls. */
enum { WORLD = 0, SELF = 1, MAKER = %d, COMMS = MAKER + 1, BLOCKING = %d };

`, w.longest.Seconds(), ranks, w.series+1, w.buffered, noRank, isRoot, maker, w.requests)
}

func (w *printer) printRanks() {
	ranksOf := map[*body][]int{}
	for rank, main := range w.mains {
		ranksOf[main] = append(ranksOf[main], rank)
	}
	if len(w.cases) > 0 {
		w.functions.WriteString("static void irregular(long steps);\n\n")
	}
	for rank, main := range w.mains {
		if main.name == "" {
			main.name = fmt.Sprint("run_", rank)
			w.printFunction(main, wrap("/* ", "   ", "The calls of "+words.Ranks(trace.NewRankSet(ranksOf[main]...))+". */"))
		}
	}
	if len(w.cases) == 0 {
		return
	}
	text := "/* Makes calls in an order that has no loops, and so is a series. */\nstatic void irregular(long steps) {\n"
	var cases strings.Builder
	for i, s := range w.cases {
		fmt.Fprintf(&cases, "        case %d: %s break;\n", i, strings.TrimSpace(w.statementText(s, 3)))
	}
	fmt.Fprintf(&w.functions, "%s    while (steps-- > 0) switch (%s) {\n%s    }\n}\n\n", text, w.valueText(&w.order), &cases)
}

func (w *printer) printFunction(b *body, comment string) {
	text := w.bodyText(b, 1) // that prints the functions which it calls
	fmt.Fprintf(&w.functions, "%sstatic void %s(void) {\n%s}\n\n", comment, b.name, text)
}

func (w *printer) bodyText(b *body, depth int) string {
	if b.statements == nil {
		return fmt.Sprintf("%sirregular(%d);\n", strings.Repeat("    ", depth), len(b.items))
	}
	var text strings.Builder
	for _, s := range b.statements {
		text.WriteString(w.statementText(s, depth))
	}
	return text.String()
}

func (w *printer) statementText(s *statement, depth int) string {
	indent := strings.Repeat("    ", depth)
	if s.body == nil {
		return indent + w.callText(s) + ";\n"
	}
	counter := string(rune('i' + (depth-1)%('r'-'i')))
	loop := fmt.Sprintf("%sfor (int %s = %s; %[2]s > 0; %[2]s--)", indent, counter, w.valueText(&s.series[0]))
	switch b := s.body; {
	case len(b.statements) == 1 && b.statements[0].body == nil:
		return loop + " " + w.callText(b.statements[0]) + ";\n"
	case b.uses == 1 || b.statements == nil:
		return loop + " {\n" + w.bodyText(b, depth+1) + indent + "}\n"
	case b.name == "":
		w.parts++
		b.name = fmt.Sprint("pass_", w.parts)
		w.printFunction(b, "")
	}
	return loop + " " + s.body.name + "();\n"
}

func (w *printer) callText(s *statement) (text string) {
	if work := &s.series[len(s.series)-1]; work.varies {
		text = fmt.Sprintf("work(%d), ", w.numberOf(work))
	}
	var arguments []string
	for i, p := range s.wrapper.parameters {
		switch own := &s.series[i]; {
		case p.isList:
			arguments = append(arguments, strconv.Itoa(w.numberOf(own)))
		case p.name == "comm" && !own.varies && own.value < 2:
			arguments = append(arguments, []string{"WORLD", "SELF"}[own.value])
		case !own.varies && own.value < 0:
			arguments = append(arguments, map[int32]string{noRank: "NO_RANK", isRoot: "ROOT"}[own.value])
		default:
			arguments = append(arguments, w.valueText(own))
		}
	}
	return text + s.wrapper.name + "(" + strings.Join(arguments, ", ") + ")"
}

func (w *printer) valueText(s *series) string {
	if s.varies {
		return fmt.Sprintf("next(%d)", w.numberOf(s))
	}
	return strconv.Itoa(int(s.value))
}

func (w *printer) numberOf(s *series) int {
	if s.number == 0 {
		w.series++
		s.number = w.series
	}
	return s.number
}

func (w *printer) printTables(out *bufio.Writer) {
	var list []string
	for rank, rows := range w.tables {
		rows = slices.DeleteFunc(rows, func(r row) bool { return r.series.number == 0 })
		slices.SortFunc(rows, func(a, b row) int { return a.series.number - b.series.number })
		var text []byte
		for _, r := range rows {
			text = fmt.Appendf(text, "%d,%d,", r.series.number, len(r.tokens)+len(r.work))
			for i, work := range r.work {
				format := "%.2e,"
				if isLoop := work < isRoot || i > 0 && r.work[i-1] < isRoot; isLoop {
					format = "%.0f,"
				}
				if text = fmt.Appendf(text, format, work); i%4 == 3 {
					text = append(text, ' ')
				}
			}
			for i, token := range r.tokens {
				if text = append(strconv.AppendInt(text, int64(token), 10), ','); i%8 == 7 {
					text = append(text, ' ')
				}
			}
			text = append(text, ' ')
		}
		fmt.Fprintf(out, "static const double table_%d[] = {\n%s", rank, wrap("    ", "    ", string(text)+"0};"))
		list = append(list, fmt.Sprintf("{%s,table_%d},", w.mains[rank].name, rank))
	}
	fmt.Fprintf(out, "static const struct { void (*run)(void); const double *table; } ranks[RANKS] = {\n%s};\n", wrap("    ", "    ", strings.Join(list, " ")))
}
