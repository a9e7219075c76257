package compress

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// PartKind says what a Part is.
type PartKind uint8

// The kinds of part.
const (
	StepPart   PartKind = iota
	LoopPart            // its body repeats
	BranchPart          // its body is taken on some passes only, or by some ranks only
)

// Part is a step, a loop or a branch of an outline.
type Part struct {
	Kind PartKind
	// Unordered means that the parts of a loop come in no fixed order, so that its passes say little.
	Unordered bool
	// Its steps have the IDs from First up to but without End.
	First, End int
	// Body is empty for a step.
	Body []Part
	// Ranks are those that come here.
	Ranks trace.RankSet
	// MinPasses and MaxPasses bound a loop's passes each time that it is entered.
	MinPasses, MaxPasses int
	// Taken counts the passes of the enclosing loop on which a branch is taken, and Of all
	// its passes, both summed over Ranks. Every is n if that is every nth pass, and otherwise zero.
	Taken, Of, Every int
	// Holder is the function that holds a loop, at the loop's first call. It is empty without whole stacks. If the loop is
	// all that this function does, it may as well lie around the call of it. Then the outermost such call follows.
	Holder []trace.Frame

	title string
}

// String returns a loop's passes or a branch's condition in words, such as
// "loop ×250" or "every 20th pass". It is empty for a step.
func (p Part) String() string { return p.title }

// Where names a loop's Holder, such as "Verlet::run ← main, md.cpp:31". It is empty if that is.
func (p Part) Where() string {
	var names []string
	for _, f := range p.Holder {
		names = append(names, f.Short())
	}
	return strings.Join(names, " ← ")
}

// Sum returns the totals of the steps from first up to but without end, such as those of a part.
// A message that they both send and receive counts once.
func (o *Outlined) Sum(first, end int) (sum Totals) {
	for id := first; id < end; id++ {
		sum.add(o.steps[id].Totals)
	}
	for _, e := range o.edges[o.firstEdge[first]:o.firstEdge[end]] {
		if e.From != e.To && first <= e.From && e.From < end {
			sum.countOnce(e)
		}
	}
	return sum
}

// partBuilder turns the parts that package structure found into those of an outline.
type partBuilder struct {
	o       *Outlined
	program *outline.Program
	// ranks is indexed by sequence. Parts with the same sequences share a set.
	ranks [][]int
	sets  map[string]trace.RankSet
	key   []byte
}

func (o *Outlined) buildParts(program *outline.Program) []Part {
	b := &partBuilder{o: o, program: program, ranks: program.Ranks(), sets: map[string]trace.RankSet{}}
	all := make([]int32, len(b.ranks))
	for k := range all {
		all[k] = int32(k)
	}
	return b.body(program.Parts(), setting{ranks: b.rankSet(all)})
}

func (b *partBuilder) rankSet(sequences []int32) trace.RankSet {
	b.key = b.key[:0]
	for _, k := range sequences {
		b.key = binary.AppendUvarint(b.key, uint64(k))
	}
	set, found := b.sets[string(b.key)]
	if !found {
		var ranks []int
		for _, k := range sequences {
			ranks = append(ranks, b.ranks[k]...)
		}
		set = trace.NewRankSet(ranks...)
		b.sets[string(b.key)] = set
	}
	return set
}

// setting is what the parts around a body have already said of it.
type setting struct {
	ranks trace.RankSet
	when  string
}

// body also gives each step its ranks.
func (b *partBuilder) body(found []structure.Part, around setting) []Part {
	parts := make([]Part, 0, len(found))
	for _, f := range found {
		p := Part{First: f.First, End: f.End, Ranks: b.rankSet(f.Sequences)}
		within := setting{ranks: p.Ranks}
		if f.Kind == structure.Branch {
			within.when = passesInWords(f.Detail, p.Ranks.Len())
		}
		if f.Kind != structure.Step {
			p.Body = b.body(f.Body, within)
		}
		if b.o.passes != nil && f.Detail == b.o.passes.Detail {
			b.o.mainLoop = &p
		}
		switch f.Kind {
		case structure.Step:
			b.o.steps[f.First].Ranks = p.Ranks
		case structure.Loop:
			p.Kind, p.Unordered = LoopPart, f.Orderless
			p.MinPasses, p.MaxPasses = f.Passes.Min, f.Passes.Max
			p.title, p.Holder = loopTitle(&p), b.program.Holder(&f)
		case structure.Branch:
			p.Kind = BranchPart
			p.Taken, p.Of, p.Every = f.Taken, f.Of, f.Every
			p.title = branchTitle(within, around, f.Else)
			if p.title == "" { // only some threads come here, but on all ranks
				parts = append(parts, p.Body...)
				continue
			}
		}
		parts = append(parts, p)
	}
	return parts
}

func loopTitle(p *Part) string {
	if p.Unordered {
		return "loop, in varying order"
	}
	if p.MinPasses == p.MaxPasses {
		return "loop ×" + words.Number(p.MaxPasses)
	}
	return "loop ×" + words.Number(p.MinPasses) + "-" + words.Number(p.MaxPasses)
}

func branchTitle(own, around setting, isElse bool) string {
	some := own.ranks.Len() < around.ranks.Len()
	switch {
	case some && (own.when == "" || own.when == around.when):
		return words.Ranks(own.ranks)
	case some:
		return words.Ranks(own.ranks) + ", " + own.when
	case isElse && own.when != "":
		return "else, " + own.when
	}
	return own.when
}

// passesInWords says when a branch is taken. It is empty if its ranks always take it.
func passesInWords(d *structure.Detail, ranks int) string {
	switch d.When() {
	case structure.Always:
		return ""
	case structure.OnFirst:
		return "on the first pass"
	case structure.OnLast:
		return "on the last pass"
	case structure.ButFirst:
		return "on all passes but the first"
	case structure.ButLast:
		return "on all passes but the last"
	case structure.EveryNth:
		return "on every " + words.Ordinal(d.Every) + " pass"
	}
	// Counts read better than a share, but they are those of a whole run, and so need a loop that is entered once.
	if d.Entries == ranks && d.Taken%ranks == 0 {
		about := ""
		if d.Of%ranks != 0 {
			about = "about "
		}
		return fmt.Sprintf("on %s of %s%s passes", words.Number(d.Taken/ranks), about, words.Number((d.Of+ranks/2)/ranks))
	}
	return fmt.Sprintf("on %d%% of passes", min(99, max(1, (100*d.Taken+d.Of/2)/d.Of)))
}
