package structure

import (
	"strings"
	"testing"
)

// fromTree takes a call tree such as "i(ab)z", in which a function's calls stand in brackets and in the order of their lines.
func fromTree(t *testing.T, text string, hasLines bool, ranks ...string) string {
	letters, symbolOf := lettersOf(text)
	tree, at := Tree{Parent: []int32{0}, Line: []int32{0}}, int32(0)
	for i, r := range text {
		if r == ')' {
			at = tree.Parent[at]
			continue
		}
		n := int32(len(tree.Parent))
		tree.Parent, tree.Line = append(tree.Parent, at), append(tree.Line, 0)
		if hasLines {
			tree.Line[n] = int32(i + 1)
		}
		if r == '(' {
			at = n
		} else {
			tree.Leaf = append(tree.Leaf, n)
		}
	}
	p, err := FromTree(t.Context(), tree, sequencesOf(ranks, symbolOf))
	if err != nil {
		t.Fatal(err)
	}
	return walked(t, p, letters)
}

func TestTheTreeShowsTheProgramThatRan(t *testing.T) {
	times := strings.Repeat
	solves := func(before, after string, passes ...int) (calls string) {
		for _, n := range passes {
			calls += before + times("aB", n) + after
		}
		return "i" + calls + "z"
	}
	for _, c := range []struct {
		name, tree, want string
		ranks            []string
	}{
		{"a solver after other calls", "ix(aB)z", "i3(x2-6(aB))z", []string{solves("x", "", 2, 6, 3)}},
		{"a solver that begins a pass", "iaByz", "i3(2-6(aB)y)z", []string{solves("", "y", 2, 6, 3)}},
		{"a solver of fixed length", "i(aB)Yz", "i3(7(aB)Y)z", []string{solves("", "Y", 7, 7, 7)}},
		{"a solver with its own start", "i(xaB)Yz", "i3(x10(aB)Y)z", []string{solves("x", "Y", 10, 10, 10)}},
		{"a report outside the step", "i(aB)Yz", "i30(aB[every 10:Y])z", []string{solves("", "Y", 10, 10, 10)}},
		{"a report on a lone call", "iBYz", "i30(B[every 10:Y])z", []string{"i" + times(times("B", 10)+"Y", 3) + "z"}},
		{"a search before every 10th step, and one step more", "ixaBz", "i31([every 10:x]aB)z", []string{solves("x", "", 10, 10, 10, 1)}},
		{"reports at odd times", "iaBYz", "i20(aB[:Y])z", []string{"i" + times("aB", 7) + "Y" + times("aB", 9) + "Y" + times("aB", 4) + "z"}},
		{"a report by one rank", "iaByz", "i9(aB[:y])z", []string{solves("", "y", 4, 2, 3), solves("", "", 9)}},
		{"a first call on one rank", "ixaBz", "i4([ranks:x]aB)z", []string{solves("x", "", 1, 1, 1, 1), solves("", "", 4)}},
		{"one neighbour or two", "iabCz", "i3(1-2(ab)C)z", []string{"i" + times("abC", 3) + "z", "i" + times("ababC", 3) + "z"}},
		{"a branch that is mostly taken", "iabCz", "i5(ab[:C])z", []string{"iabCabCababCabCz"}},
		{"a master that stops its workers", "iabcz", "i7(a[:b][:c])z", []string{"iababababacacacz"}},
		{"a wavefront", "iabcdz", "i3(4([ranks:a][ranks:b])4([ranks:c][ranks:d]))z", []string{
			"i" + times("bbbbcccc", 3) + "z", "i" + times("ababababcdcdcdcd", 3) + "z", "i" + times("aaaadddd", 3) + "z",
		}},
		{"one rank begins each pass of an inner loop", "ixaBz", "i2(3([ranks:x]a)B)z", []string{
			"i" + times("xaxaxaB", 2) + "z", "i" + times("aaaB", 2) + "z", "i" + times("aaaB", 2) + "z",
		}},
		{"neighbours in a step", "iaBYz", "i2(10-20(aB)Y)z", []string{solves("", "Y", 10, 10), solves("", "Y", 20, 20)}},
	} {
		for _, hasLines := range []bool{false, true} {
			if got := fromTree(t, c.tree, hasLines, c.ranks...); got != c.want {
				t.Errorf("%s is %s, want %s", c.name, got, c.want)
			}
		}
	}
}

func TestOnlyLinesShowWhereAPassBegins(t *testing.T) {
	for hasLines, want := range map[bool]string{true: "i4([:x]aB)z", false: "i4(aB[:x])z"} {
		if got := fromTree(t, "ixaBz", hasLines, "iaBxaBaBxaBz"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
