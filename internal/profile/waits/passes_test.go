package waits

import "testing"

func TestPassesAreCounted(t *testing.T) {
	for _, c := range []struct {
		name  string
		loads []load
		want  int
	}{
		{"all ranks alike", []load{{works: 10, ends: 10}, {works: 10, ends: 10}}, 10},
		{"corners, edges and the inside of a grid", []load{{works: 1, ends: 20}, {works: 1, ends: 30}, {works: 1, ends: 40}}, 10},
		{"a rank without the work has no say", []load{{works: 5, ends: 10}, {ends: 7}}, 10},
		{"one call more on one rank", []load{{works: 1, ends: 100}, {works: 1, ends: 101}}, 100},
		{"16 calls may be one pass", []load{{works: 1, ends: 16}, {works: 1, ends: 17}}, 1},
		{"17 may not", []load{{works: 1, ends: 18}, {works: 1, ends: 17}}, 17},
	} {
		if got := countPasses(c.loads); got != c.want {
			t.Errorf("%s: %d passes, want %d", c.name, got, c.want)
		}
	}
}

func TestPassesEndAtJoinsUnlessAWorkingRankHasNone(t *testing.T) {
	s := &suspect{work: 1, ends: 2}
	for _, c := range []struct {
		name       string
		loads      []load
		mark       uint32
		wantPasses int
	}{
		{"the ranks skip the work at times", []load{{works: 3, ends: 8}, {works: 5, ends: 8}}, s.ends, 8},
		{"an idle rank has no join", []load{{works: 3, ends: 8}, {}}, s.ends, 8},
		{"the head of a pipeline has none", []load{{works: 6}, {works: 6, ends: 12}}, s.work, 6},
	} {
		if mark := chooseEnds(s, c.loads); mark != c.mark || countPasses(c.loads) != c.wantPasses {
			t.Errorf("%s: %d passes by the mark %d, want %d by %d", c.name, countPasses(c.loads), mark, c.wantPasses, c.mark)
		}
	}
}
