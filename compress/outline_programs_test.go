package compress_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// statement is one call, a loop or a branch of a random program.
type statement struct {
	line       int
	collective bool
	// A loop has passes. A branch is taken on every nth pass, or by the even ranks.
	passes, every int
	evenRanks     bool
	body          []statement
}

// programMaker draws programs that have only one reading: each body has a message of its own on every pass.
type programMaker struct {
	*rapid.T
	lines int
}

func (m *programMaker) call(collective bool) statement {
	m.lines++
	return statement{line: m.lines, collective: collective}
}

func (m *programMaker) between(least, most int) int { return rapid.IntRange(least, most).Draw(m.T, "") }

// body draws the statements of a loop with so many passes, or of the whole program.
func (m *programMaker) body(depth, passes int, everyRank bool) (body []statement) {
	for range m.between(1, 3) {
		switch kind := m.between(0, 4); {
		case kind == 1 && depth < 3:
			loop := statement{passes: m.between(2, 14)}
			loop.body = m.body(depth+1, loop.passes, everyRank)
			body = append(body, loop)
		case kind == 2 && depth == 1 && passes > 10:
			// A branch that begins one pass could as well end the pass before, so a call comes first.
			body = append(body, m.call(false), statement{every: 3, body: m.body(depth+1, 0, everyRank)})
		case kind == 3 && everyRank:
			body = append(body, statement{evenRanks: true, body: m.body(depth+1, 0, false)})
		default:
			body = append(body, m.call(everyRank && kind == 4))
		}
		// Two branches in a row would be one.
		body = append(body, m.call(false))
	}
	return body
}

// play runs statements, and returns the line of each call.
func play(c *mpi.Comm, body []statement, pass int, lines []int) []int {
	for _, s := range body {
		switch {
		case s.passes > 0:
			for pass := range s.passes {
				lines = play(c, s.body, pass, lines)
			}
		case s.body != nil:
			if s.evenRanks && c.Rank()%2 == 0 || s.every > 0 && pass%s.every == 1 {
				lines = play(c, s.body, pass, lines)
			}
		case s.collective:
			c.Barrier()
			lines = append(lines, s.line)
		default:
			mpi.Sendrecv(c, []int{1}, (c.Rank()+2)%c.Size(), 0, []int{0}, (c.Rank()+c.Size()-2)%c.Size(), 0)
			lines = append(lines, s.line)
		}
	}
	return lines
}

// runWithSites runs a program on six ranks, and gives each call its line as a site.
func runWithSites(program []statement) *graph.Graph {
	lines := make([][]int, 6)
	result := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: len(lines)}, func(c *mpi.Comm) error {
		lines[c.Rank()] = append(play(c, program, 0, []int{0}), -1)
		return nil
	}))
	events := make([][]trace.Event, len(lines))
	for rank, r := range result.Trace.Ranks() {
		call := -1
		for _, e := range r.Events() {
			if !e.Continues {
				call++
			}
			e.Site = fmt.Sprint("line ", lines[rank][call])
			events[rank] = append(events[rank], e)
		}
	}
	return tracetest.Must(graph.Build(context.Background(), tracetest.Must(tracetest.Build(trace.Selection{}, events))))
}

func sourceText(body []statement) string {
	var parts []string
	for _, s := range body {
		switch {
		case s.passes > 0:
			parts = append(parts, fmt.Sprintf("loop ×%d {%s}", s.passes, sourceText(s.body)))
		case s.every > 0:
			parts = append(parts, "on every 3rd pass {"+sourceText(s.body)+"}")
		case s.evenRanks:
			parts = append(parts, "ranks 0,2,4 {"+sourceText(s.body)+"}")
		default:
			parts = append(parts, fmt.Sprint("line ", s.line))
		}
	}
	return strings.Join(parts, "; ")
}

// partsText writes parts on one line, with a name for each step.
func partsText(o *compress.Outlined, body []compress.Part, name func(compress.Step) string) string {
	var parts []string
	for _, p := range body {
		if p.Kind == compress.StepPart {
			parts = append(parts, name(o.Step(p.First)))
		} else {
			parts = append(parts, p.String()+" {"+partsText(o, p.Body, name)+"}")
		}
	}
	return strings.Join(parts, "; ")
}

func TestRandomProgramsGetTheirStructureBack(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		program := (&programMaker{T: t}).body(0, 0, true)
		g := runWithSites(program)
		o := outline(g)
		want := sourceText(slices.Concat([]statement{{line: 0}}, program, []statement{{line: -1}}))
		if got := partsText(o, o.Parts(), func(s compress.Step) string { return s.Site }); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
		checkOutline(t, g, o)
	})
}
