package loops

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func show(text []rune, nodes []Node) string {
	var out strings.Builder
	for _, n := range nodes {
		if n.Body == nil {
			out.WriteRune(text[n.At])
		} else {
			fmt.Fprintf(&out, "(%s)%d", show(text, n.Body), n.Count)
		}
	}
	return out.String()
}

func ExampleFind() {
	text := []rune("isrsrsrasrsrsraf")
	nodes := Find(text)
	fmt.Println(show(text, nodes), Leaves(nodes))
	// Output: i((sr)3a)2f 5
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "",
		"a":                  "a",
		"aaaa":               "(a)4",
		"abcd":               "abcd",
		"abababa":            "(ab)3a",
		"abaabaaba":          "(aba)3", // shortest period first would merge the passes' ends
		"bcabababcabababcab": "b(c(ab)3)2cab",
		"ababbbb":            "(ab)2(b)3",
		"xaabaabyaaabaaab":   "x((a)2b)2y((a)3b)2",
	} {
		if got := show([]rune(text), Find([]rune(text))); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// program returns what random nested loops over a few symbols do.
func program(random *rand.Rand, alphabet, depth int) []int {
	var out []int
	for range 1 + random.IntN(4) {
		if depth == 0 || random.IntN(2) == 0 {
			out = append(out, random.IntN(alphabet))
		} else {
			out = append(out, slices.Repeat(program(random, alphabet, depth-1), 1+random.IntN(4))...)
		}
	}
	return out
}

var sequences = rapid.OneOf(
	rapid.SliceOfN(rapid.IntRange(0, 1), 0, 200),
	rapid.SliceOfN(rapid.IntRange(-2, 2), 0, 200),
	rapid.Map(rapid.Uint64(), func(seed uint64) []int { return program(rand.New(rand.NewPCG(seed, 0)), 3, 3) }),
)

func naiveRepeats(text []int) (all []repeat) {
	seen := map[[2]int]bool{}
	for period := 1; 2*period <= len(text); period++ {
		for start := 0; start+period < len(text); start++ {
			end := start + period
			for end < len(text) && text[end] == text[end-period] {
				end++
			}
			if end-start >= 2*period && !seen[[2]int{start, end}] {
				seen[[2]int{start, end}] = true
				all = append(all, repeat{int32(start), int32(end), int32(period)})
			}
			start = end - period
		}
	}
	return all
}

func TestRepeatsAreAllFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := sequences.Draw(t, "text")
		got := new(repeatFinder[int]).find(text, make([]suffix, len(text)))
		slices.SortFunc(got, func(a, b repeat) int { return int(cmp.Or(a.period-b.period, a.start-b.start)) })
		if want := naiveRepeats(text); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestExpansionIsExactAndNamesDoNotMatter(t *testing.T) {
	var finder Finder[int]
	rapid.Check(t, func(t *rapid.T) {
		text := sequences.Draw(t, "text")
		nodes := finder.Find(text)
		var expanded, renamed []int
		for leaf := range Expand(nodes) {
			if leaf.At > len(expanded) {
				t.Fatalf("the leaf at %d claims to occur first at %d", len(expanded), leaf.At)
			}
			expanded, renamed = append(expanded, text[leaf.At]), append(renamed, (text[leaf.At]+7)*3%5)
		}
		if !slices.Equal(expanded, text) {
			t.Fatalf("expanded to %v", expanded)
		}
		if other := Find(renamed); fmt.Sprint(other) != fmt.Sprint(nodes) {
			t.Fatalf("renamed symbols give %v, not %v", other, nodes)
		}
	})
}

// greedyLeaves replaces adjacent repeats, shortest period first, until nothing changes.
func greedyLeaves(text []int) int {
	type item struct {
		name   string
		leaves int
	}
	var items []item
	for _, symbol := range text {
		items = append(items, item{fmt.Sprint(symbol), 1})
	}
	leaves := func(items []item) (total int) {
		for _, it := range items {
			total += it.leaves
		}
		return total
	}
	for period := 1; 2*period <= len(items); period++ {
		var next []item
		for i := 0; i < len(items); {
			count := 1
			for i+(count+1)*period <= len(items) && slices.Equal(items[i:i+period], items[i+count*period:][:period]) {
				count++
			}
			if count == 1 {
				next, i = append(next, items[i]), i+1
				continue
			}
			next = append(next, item{fmt.Sprint(items[i:i+period], count), leaves(items[i : i+period])})
			i += count * period
		}
		if len(next) < len(items) {
			items, period = next, 0
		}
	}
	return leaves(items)
}

func TestNoWorseThanGreedy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ours, greedy := 0, 0
	for i := range 3000 {
		text := program(random, 2+i%7, 3)
		got, bound := Leaves(Find(text)), greedyLeaves(text)
		if got > bound+(bound+9)/10 {
			t.Errorf("%v: %d leaves, and the greedy search leaves %d", text, got, bound)
		}
		ours, greedy = ours+got, greedy+bound
	}
	if t.Log(ours, greedy); ours >= greedy {
		t.Errorf("%d leaves in all, and the greedy search leaves %d", ours, greedy)
	}
}

func TestLeavesDoNotDependOnIterations(t *testing.T) {
	for _, iterations := range []int{2, 3, 7, 700, 20_000} {
		text := []rune("i" + strings.Repeat(strings.Repeat("srsw", 5)+"a", iterations) + "f")
		if got, want := show(text, Find(text)), fmt.Sprintf("i((srsw)5a)%df", iterations); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	random := func(alphabet uint32) func(int) []uint32 {
		return func(n int) []uint32 {
			source, text := rand.New(rand.NewPCG(1, 2)), make([]uint32, n)
			for i := range text {
				text[i] = source.Uint32N(alphabet)
			}
			return text
		}
	}
	for name, generate := range map[string]func(int) []uint32{
		"random2": random(2), "random50": random(50), "constant": random(1),
		"long period": func(n int) []uint32 { return slices.Repeat(random(50)(n/4), 4) },
		"fibonacci": func(n int) []uint32 {
			shorter, text := []uint32{0}, []uint32{0, 1}
			for len(text) < n {
				shorter, text = text, slices.Concat(text, shorter)
			}
			return text[:n]
		},
		"growing": func(n int) (text []uint32) {
			for length := 1; len(text) < n; length++ {
				text = append(append(text, slices.Repeat([]uint32{0, 1}, length)...), 2)
			}
			return text[:n]
		},
	} {
		for _, n := range []int{100_000, 1_000_000} {
			text := generate(n)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					Find(text)
				}
			})
		}
	}
}
