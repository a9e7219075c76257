package structure

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// program returns that of some ranks, whose calls are letters. Capitals are collectives.
func program(t *testing.T, limit int, ranks ...string) string {
	traits := make([]Trait, 'z'+1)
	for symbol := 'A'; symbol <= 'Z'; symbol++ {
		traits[symbol].Global = true
	}
	sequences := make([]Sequence, len(ranks))
	for k, calls := range ranks {
		s := &sequences[k]
		for i, symbol := range calls {
			if i == 0 || calls[i-1] != calls[i] {
				s.Symbols, s.Counts, s.Ranks = append(s.Symbols, symbol), append(s.Counts, 0), 1
			}
			s.Counts[len(s.Counts)-1]++
		}
	}
	p, err := Infer(t.Context(), sequences, len(traits), Options{Limit: limit})
	if err != nil {
		t.Fatal(err)
	}
	parts, err := p.Walk(t.Context(), traits)
	if err != nil {
		t.Fatal(err)
	}
	return spell(p, parts)
}

func spell(p *Program, parts []Part) (text string) {
	for _, part := range parts {
		switch {
		case part.Kind == Step:
			text += string(p.Symbols[part.First])
		case part.Kind == Branch:
			when := map[When]string{Always: "ranks", OnFirst: "first", OnLast: "last", ButFirst: "later", ButLast: "earlier", EveryNth: fmt.Sprint("every ", part.Every)}
			text += "[" + when[part.When()] + ":" + spell(p, part.Body) + "]"
		case part.Orderless:
			text += "{" + spell(p, part.Body) + "}"
		case part.Passes.Min < part.Passes.Max:
			text += fmt.Sprintf("%d-%d(%s)", part.Passes.Min, part.Passes.Max, spell(p, part.Body))
		default:
			text += fmt.Sprintf("%d(%s)", part.Passes.Max, spell(p, part.Body))
		}
	}
	return text
}

// Each run is what the program in its row would do.
func TestInferFindsTheProgramThatRan(t *testing.T) {
	times := strings.Repeat
	for _, c := range []struct {
		name, want string
		ranks      []string
	}{
		{"a straight line", "abc", []string{"abc"}},
		{"a loop", "i5(abc)z", []string{"i" + times("abc", 5) + "z"}},
		{"nested loops", "i4(x3(ab)y)z", []string{"i" + times("x"+times("ab", 3)+"y", 4) + "z"}},
		{"a solver", "i3(x2-6(ab)y)z", []string{"ix" + times("ab", 2) + "yx" + times("ab", 6) + "yx" + times("ab", 3) + "yz"}},
		{"a report", "i20(ab[every 5:R])z", []string{"i" + times(times("ab", 5)+"R", 4) + "z"}},
		{"a warm-up", "i2(ab)S6(ab)z", []string{"i" + times("ab", 2) + "S" + times("ab", 6) + "z"}},
		{"a test at the end of a pass", "i6(ab[earlier:c])z", []string{"i" + times("abc", 5) + "abz"}},
		{"the end of a line", "i5(a[ranks:b]c)z", []string{"i" + times("abc", 5) + "z", "i" + times("ac", 5) + "z"}},
	} {
		if got := program(t, 40, c.ranks...); got != c.want {
			t.Errorf("%s is %s, want %s", c.name, got, c.want)
		}
	}
}

func TestALimitMergesTheStepsOfOneSymbol(t *testing.T) {
	run := "i" + strings.Repeat("abc", 3) + "S" + strings.Repeat("abc", 4) + "z"
	for limit, want := range map[int]int{9: 2, 8: 1} {
		if got := program(t, limit, run); strings.Count(got, "a") != want {
			t.Errorf("with %d steps the program is %s, want %d of a", limit, got, want)
		}
	}
}

func TestSparseArcsAreTheDenseOnes(t *testing.T) {
	words := []word{{ids: []int32{0, 3, 0, 1, 0, 3, 2, 0, 1}, weight: 2}, {ids: []int32{2, 1, 0, 1, 4}, weight: 1}}
	want := []arc{{0, 1, 5}, {0, 3, 4}, {1, 0, 3}, {1, 4, 1}, {2, 0, 2}, {2, 1, 1}, {3, 0, 2}, {3, 2, 2}}
	if sparse, dense := sparseArcs(words, 5), denseArcs(words, 5); !slices.Equal(sparse, want) || !slices.Equal(dense, want) {
		t.Errorf("got %v and %v, want %v", sparse, dense, want)
	}
}

func TestOneOfTwoLoopsAroundTheSameStepsStays(t *testing.T) {
	inner := &node{loop: true, body: []*node{{step: 0}, {step: 1}}}
	p := &Program{
		Symbols: []int32{'a', 'b'}, Steps: [][]int32{{0, 1, 0, 1, 0, 1}}, body: []*node{{loop: true, body: []*node{inner}}},
		sequences: []Sequence{{Symbols: []int32("ababab"), Counts: []int32{1, 1, 1, 1, 1, 1}, Ranks: 1}},
	}
	parts, err := p.Walk(t.Context(), make([]Trait, 'z'))
	if got := spell(p, parts); err != nil || got != "3(ab)" {
		t.Errorf("got %s, %v", got, err)
	}
}
