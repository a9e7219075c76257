package structure

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// sequencesOf takes the calls of each rank as letters. Capitals are collectives.
func sequencesOf(ranks []string, symbolOf func(rune) int32) (sequences []Sequence) {
	for _, calls := range ranks {
		s := Sequence{Ranks: 1, Length: len(slices.Compact([]rune(calls)))}
		s.Runs = func(yield func(int32, int) bool) {
			for rest := calls; rest != ""; {
				next := strings.TrimLeft(rest, rest[:1])
				if !yield(symbolOf(rune(rest[0])), len(rest)-len(next)) {
					return
				}
				rest = next
			}
		}
		sequences = append(sequences, s)
	}
	return sequences
}

// walked spells a program whose symbols are indexes into letters.
func walked(t *testing.T, p *Program, letters []rune) string {
	traits := make([]Trait, len(letters))
	for symbol, letter := range letters {
		traits[symbol].Global = unicode.IsUpper(letter)
	}
	parts, err := p.Walk(t.Context(), traits)
	if err != nil {
		t.Fatal(err)
	}
	for step, symbol := range p.Symbols {
		p.Symbols[step] = letters[symbol]
	}
	return spell(p, parts)
}

func lettersOf(text string) (letters []rune, symbolOf func(rune) int32) {
	for _, letter := range text {
		if unicode.IsLetter(letter) && !slices.Contains(letters, letter) {
			letters = append(letters, letter)
		}
	}
	return letters, func(letter rune) int32 { return int32(slices.Index(letters, letter)) }
}

// inferred returns the program that the order of some ranks' calls shows.
func inferred(t *testing.T, ranks ...string) string {
	letters, symbolOf := lettersOf(strings.Join(ranks, ""))
	p, err := Infer(t.Context(), sequencesOf(ranks, symbolOf), len(letters), false)
	if err != nil {
		t.Fatal(err)
	}
	return walked(t, p, letters)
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
		{"a round interval", "i30(aB[every 10:cR])z", []string{"i" + times(times("aB", 10)+"cR", 3) + "z"}},
		{"a solver of fixed length", "i3(7(aB)cR)z", []string{"i" + times(times("aB", 7)+"cR", 3) + "z"}},
		{"the end of a line", "i5(a[ranks:b]c)z", []string{"i" + times("abc", 5) + "z", "i" + times("ac", 5) + "z"}},
	} {
		if got := inferred(t, c.ranks...); got != c.want {
			t.Errorf("%s is %s, want %s", c.name, got, c.want)
		}
	}
}

func TestCutsThatExplainNothingAreUndone(t *testing.T) {
	// Each capital occurs once, so the run can be cut at each of them.
	run := ""
	for anchor := 'A'; anchor <= 'Z'; anchor++ {
		run += "abcd" + string(anchor)
	}
	if got := inferred(t, run); strings.Count(got, "b") > 13 {
		t.Errorf("got %s", got)
	}
}

func TestAHelperIsNoLoop(t *testing.T) {
	// Element 0 is followed by each of 10 others, among 120.
	w := word{weight: 1}
	for u := int32(1); u < 120; u++ {
		if w.ids = append(w.ids, u); u%12 == 1 {
			w.ids = append(w.ids, 0)
		}
	}
	b := &blocks{flow: newFlow([]word{w}, 120)}
	if helpers := b.helpers(); !helpers[0] || slices.Contains(helpers[1:], true) {
		t.Errorf("the helpers are %v", helpers)
	}
}

func TestWhichLoopsEndOnce(t *testing.T) {
	for calls, want := range map[string]bool{"0101010": true, "01010101": false, "010010": false, "0101001010": false} {
		w := word{weight: 1}
		for _, u := range calls {
			w.ids = append(w.ids, u-'0')
		}
		if got := (&blocks{flow: &flow{count: make([]int, 2)}, words: []word{w}}).endsOnce(0); got != want {
			t.Errorf("%s: got %v", calls, got)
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
		Symbols: []int32{0, 1}, stepOfRun: [][]int32{{0, 1, 0, 1, 0, 1}}, body: []*node{{loop: true, body: []*node{inner}}},
		sequences: sequencesOf([]string{"ababab"}, func(letter rune) int32 { return letter - 'a' }),
	}
	if got := walked(t, p, []rune("ab")); got != "3(ab)" {
		t.Errorf("got %s", got)
	}
}
