package mpi

import (
	"context"
	"fmt"
	"testing"
)

func ExamplePlan() {
	schedule, _ := Plan(context.Background(), Config{Ranks: 4}, 8, func(c *Comm) error {
		Bcast(c, make([]Blank, 1e9), 0)
		return nil
	})
	fmt.Println(schedule.Messages)
	// Output: [{0 2 8000000000 false} {2 3 8000000000 false} {0 1 8000000000 false}]
}

func FuzzParseAlgorithm(f *testing.F) {
	for _, text := range []string{"ring", "ring:1", "ntsl:4096", "hybrid:3.5:1", "hybrid:NaN", "endpoints:-1", ":"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := ParseAlgorithm(text); err == nil {
			if again, err := ParseAlgorithm(a.text()); err != nil || again.text() != a.text() {
				t.Errorf("%q is written %q, which reads as %v, %v", text, a.text(), again, err)
			}
		}
	})
}
