package outline

import (
	"maps"
	"slices"
	"testing"
)

func TestWhichTagsStandForPlaces(t *testing.T) {
	lasting, brief, private := &usage{threads: 8, lasting: true}, &usage{threads: 8}, &usage{threads: 2, lasting: true}
	for _, c := range []struct {
		name string
		tags []*usage
		want []int32
	}{
		{"constants", []*usage{lasting, lasting}, []int32{0, 1}},
		{"a set-up with its own tags", []*usage{brief, brief, lasting}, []int32{0, 1, 2}},
		{"the number of the time step", []*usage{lasting, brief, brief, brief, brief, brief}, []int32{0}},
		{"the sender's rank", []*usage{private, private, private, lasting}, []int32{3}},
	} {
		uses := map[int32]*usage{}
		for tag, u := range c.tags {
			uses[int32(tag)] = u
		}
		run := &calls{threads: make([]thread, 8)}
		if got := slices.Sorted(maps.Keys(run.placeMarks(uses))); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestWhichSizesAreAlike(t *testing.T) {
	for _, c := range []struct {
		name  string
		a, b  int64
		alike bool
	}{
		{"one value and three", 8, 24, false},
		{"two faces of a block", 8000, 20000, true},
		{"an edge and a face", 800, 80000, false},
	} {
		run := new(calls)
		run.places = []place{{marks: marks{size: sizeOf(c.a)}}, {marks: marks{size: sizeOf(c.b)}}}
		if classes := run.sizeClasses(); (classes[sizeOf(c.a)] == classes[sizeOf(c.b)]) != c.alike {
			t.Errorf("%s: want alike = %v", c.name, c.alike)
		}
	}
}
