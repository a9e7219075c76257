package compress_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// routine is a function of a random program with call stacks.
type routine struct {
	name string
	body []line
}

// line is a call of MPI, a call of a routine, a loop or a branch.
type line struct {
	number int
	callee *routine
	body   []line
	// A loop has from least to most passes, and so has a recursion. A branch is taken on every nth pass, by a rank, or by chance.
	least, most, every int
	chance             float64
	oddRanks           bool
	// surePass, from 1, keeps a branch at the edge of a loop from being taken only where it could as well stand outside.
	surePass int
	// skipper is a rank that does not make the call, plus one.
	skipper int
}

// stackedProgram draws programs in which each loop makes a call of its own on every pass. No trace shows any other loop.
type stackedProgram struct {
	*rand.Rand
	routines []*routine
	lines    int
	seen     map[string]int
}

func (p *stackedProgram) line(kind string, l line) line {
	p.lines++
	p.seen[kind]++
	l.number = p.lines
	return l
}

// call is one that surely reaches MPI just once, half the time through a wrapper that all share.
func (p *stackedProgram) call() line {
	if p.IntN(2) == 0 {
		return p.line("wrapper", line{callee: p.routines[0]})
	}
	return p.line("call", line{})
}

func (p *stackedProgram) body(depth int) (body []line) {
	n := 1 + p.IntN(3)
	for i, own := 0, p.IntN(n+1); i <= n; i++ {
		switch kind := p.IntN(8); {
		case i == own && kind == 0:
			// As in a pipeline, the first rank skips one call and the last rank the other.
			ends := p.Perm(2)
			body = append(body, p.line("pipeline", line{skipper: 1 + 2*ends[0]}), p.line("pipeline", line{skipper: 1 + 2*ends[1]}))
		case i == own || depth == 0 || kind == 0:
			body = append(body, p.call())
		case kind <= 2:
			least := 2 + p.IntN(3)
			loop := p.line("loop", line{least: least, most: least + p.IntN(5)})
			loop.body = p.body(depth - 1)
			loop.body[0].surePass, loop.body[len(loop.body)-1].surePass = 2, 1
			body = append(body, loop)
		case kind == 3:
			branch := []line{{every: 2 + p.IntN(3)}, {chance: 0.2 + 0.6*p.Float64()}, {oddRanks: true}}[p.IntN(3)]
			branch = p.line("branch", branch)
			branch.body = p.body(depth - 1)
			body = append(body, branch)
		case kind == 4:
			again := p.line("recursion", line{least: 3, most: 3 + p.IntN(3)})
			again.callee = &routine{fmt.Sprint("descend", again.number), []line{p.call(), p.call()}}
			p.lines++ // the recursive call
			body = append(body, again)
		case kind == 5:
			body = append(body, p.line("shared", line{callee: p.routines[p.IntN(len(p.routines))]}))
		default:
			own := p.line("routine", line{})
			own.callee = &routine{fmt.Sprint("routine", own.number), p.body(depth - 1)}
			if body = append(body, own); depth == 1 {
				p.routines = append(p.routines, own.callee)
			}
		}
	}
	return body
}

func (l line) String() string {
	switch {
	case l.callee != nil && l.most > 0:
		return fmt.Sprintf("recurse %d-%d", l.least, l.most)
	case l.callee != nil && l.callee.name != "sum":
		return fmt.Sprint("call", l.callee.body)
	case l.most > 0:
		return fmt.Sprintf("loop %d-%d%v", l.least, l.most, l.body)
	case l.body != nil:
		return fmt.Sprintf("if(every %d, chance %.1f, odd %v)%v", l.every, l.chance, l.oddRanks, l.body)
	}
	return "MPI" + strings.Repeat("'", l.skipper)
}

// execution is one rank's run of a program, and what the loops of all ranks did.
type execution struct {
	rank     int
	counts   *rand.Rand
	hasLines bool
	builder  *trace.Builder
	stack    []trace.Frame
	// path and loops name the calls and the loops that are under way. Each level of a recursion has the names of the first.
	path  string
	loops []string
	// loopsOf has those of each site, and passes the least and the most of each loop.
	loopsOf map[string][]string
	passes  map[string][2]int
}

func (x *execution) frame(function string, number int) trace.Frame {
	if x.hasLines {
		return trace.Frame{Function: function, File: "app.c", Line: number}
	}
	// A compiler lays a function out in any order.
	return trace.Frame{Function: function, Module: "app", Offset: uint64(number) * 7919 % 10007}
}

func (x *execution) mpi(function string, at trace.Frame) {
	frames := append([]trace.Frame{at}, x.stack...)
	site := fmt.Sprintf("%#v", frames)
	x.builder.DefineSite(site, frames)
	x.loopsOf[site] = slices.Clone(x.loops)
	tracetest.Must(0, x.builder.Rank(x.rank).Append(trace.Event{Function: function, Site: site, Comm: trace.Self}))
}

func (x *execution) repeat(l line, pass func(int)) {
	n, name := l.least+x.counts.IntN(l.most-l.least+1), fmt.Sprint(x.path, "/", l.number)
	x.passes[name] = [2]int{min(n, cmp.Or(x.passes[name][0], n)), max(n, x.passes[name][1])}
	x.loops = append(x.loops, name)
	for i := range n {
		pass(i)
	}
	x.loops = x.loops[:len(x.loops)-1]
}

func (x *execution) run(function string, body []line, pass int) {
	for _, l := range body {
		stack, path := x.stack, x.path
		switch at := x.frame(function, l.number); {
		case l.skipper == x.rank+1:
		case l.callee != nil:
			x.stack, x.path = append([]trace.Frame{at}, stack...), fmt.Sprint(path, "/", l.number)
			if l.most == 0 {
				x.run(l.callee.name, l.callee.body, 0)
				break
			}
			x.repeat(l, func(int) {
				x.run(l.callee.name, l.callee.body, 0)
				x.stack = append([]trace.Frame{x.frame(l.callee.name, l.number+3)}, x.stack...)
			})
		case l.most > 0:
			x.repeat(l, func(pass int) { x.run(function, l.body, pass) })
		case l.body == nil:
			x.mpi("MPI_Allreduce", at)
		case l.oddRanks:
			if counts := x.counts; x.rank%2 == 1 {
				x.counts = rand.New(rand.NewPCG(uint64(pass), uint64(l.number))) // so that the ranks go on alike
				x.run(function, l.body, pass)
				x.counts = counts
			}
		case l.surePass == pass+1 || l.every > 0 && pass%l.every == 0 || x.counts.Float64() < l.chance:
			x.run(function, l.body, pass)
		}
		x.stack, x.path = stack, path
	}
}

// wrongLoops returns the first step of some parts whose loops are not those that ran.
func (x *execution) wrongLoops(o *compress.Outlined, body []compress.Part, around []compress.Part, found map[string]int) string {
	for _, p := range body {
		within := around
		if p.Kind == compress.LoopPart {
			within = append(slices.Clone(around), p)
		}
		if wrong := x.wrongLoops(o, p.Body, within, found); wrong != "" {
			return wrong
		}
		if p.Kind != compress.StepPart {
			continue
		}
		var got, want [][3]int
		for _, loop := range around {
			got = append(got, [3]int{loop.First, loop.MinPasses, loop.MaxPasses})
		}
		for _, name := range x.loopsOf[o.Step(p.First).Site] {
			if _, known := found[name]; !known {
				found[name] = p.First
			}
			want = append(want, [3]int{found[name], x.passes[name][0], x.passes[name][1]})
		}
		if !slices.Equal(got, want) {
			return fmt.Sprintf("step %d is in the loops %v, want %v", p.First, got, want)
		}
	}
	return ""
}

func TestProgramsWithStacksGetTheirLoopsBack(t *testing.T) {
	sharedtest.Long(t)
	const programs = 500
	seen, wrong := map[string]int{}, 0
	for seed := range uint64(programs) {
		p := &stackedProgram{Rand: rand.New(rand.NewPCG(seed, 0)), seen: seen}
		p.routines = []*routine{{"sum", []line{p.line("call", line{})}}}
		main := p.body(3)
		x := &execution{hasLines: seed%2 == 0, builder: trace.NewBuilder(), loopsOf: map[string][]string{}, passes: map[string][2]int{}}
		for x.rank = range 3 {
			x.counts = rand.New(rand.NewPCG(seed, 1))
			x.mpi("MPI_Init", x.frame("main", 1))
			x.run("main", main, 0)
			x.mpi("MPI_Finalize", x.frame("main", p.lines+1))
		}
		g := tracetest.Must(graph.Build(t.Context(), tracetest.Must(x.builder.Finish())))
		o := outline(g)
		checkWalks(t, g, o)
		if fault := x.wrongLoops(o, o.Parts(), nil, map[string]int{}); fault != "" || !o.FromStacks() {
			t.Logf("seed %d: %s\n%v\n%s", seed, fault, main, partsText(o, o.Parts(), func(s compress.Step) string { return fmt.Sprint(s.ID) }))
			wrong++
		}
	}
	if 100*wrong > programs || len(seen) != 8 {
		t.Errorf("%d of %d programs have wrong loops; they have %v", wrong, programs, seen)
	}
}

// From its third pass on, the loop runs as compiled code, beyond which no stack can be followed.
func TestStacksThatEndEarlyJoinTheWholeOnes(t *testing.T) {
	at := func(function string, offset uint64) trace.Frame {
		return trace.Frame{Function: function, Module: "app", Offset: offset, Root: function == "main"}
	}
	b := trace.NewBuilder()
	for pass := range 10 {
		for call := range uint64(2) {
			frames := []trace.Frame{at("step", 1+call), at("binding", 3), at("interpret", 4), at("main", 5)}
			if pass >= 2 {
				frames = frames[:2]
			}
			site := fmt.Sprint(call, len(frames))
			b.DefineSite(site, frames)
			tracetest.Must(0, b.Rank(0).Append(trace.Event{Function: "MPI_Barrier", Site: site}))
		}
	}
	o := outline(tracetest.Must(graph.Build(t.Context(), tracetest.Must(b.Finish()))))
	if got := outlineText(o); got != "loop ×10 {Barrier; Barrier}" || !o.FromStacks() {
		t.Error(got)
	}
}
