package trace_test

import (
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func TestHostsKeepOnlyNumbersAndOnlyIfThereAreSeveral(t *testing.T) {
	numbersOf := func(names ...string) (numbers []int) {
		b := trace.NewBuilder()
		for rank, name := range slices.Backward(names) {
			b.NoteHost(rank, name)
			if err := b.Rank(rank).Append(trace.Event{Function: "barrier"}); err != nil {
				t.Fatal(err)
			}
		}
		run, err := b.Finish()
		if err != nil {
			t.Fatal(err)
		}
		for _, note := range run.Notes() {
			if numbers = append(numbers, note.Count); note.Text != "" {
				t.Errorf("a note keeps the name %q", note.Text)
			}
		}
		return numbers
	}
	if several, one := numbersOf("z", "a", "z"), numbersOf("a", "a"); !slices.Equal(several, []int{1, 2, 1}) || one != nil {
		t.Errorf("got %v and %v", several, one)
	}
}
