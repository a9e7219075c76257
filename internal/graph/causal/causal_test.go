package causal

import (
	"context"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func TestAwaitingIsTheReverseOfAwaited(t *testing.T) {
	for _, g := range []Group{
		{Size: 4, Sharers: 4, Root: 2, Ordered: true}, {Size: 3, Sharers: 3, Root: -1}, {Size: 1, Sharers: 1, Ordered: true},
		{Size: 4, Sharers: 2, Root: 3, Ordered: true}, {Size: 4, Sharers: 2, Root: 1}, {Size: 3, Ordered: true}, {Size: 3, Sharers: 3, TwoSided: true},
	} {
		for target := range EarlierSharers + 1 {
			for waiter := range g.Size {
				for other := range g.Size {
					first, end := g.Awaited(target, waiter)
					from, to := g.Awaiting(target, other)
					if (first <= other && other < end) != (from <= waiter && waiter < to) {
						t.Errorf("%+v, target %d: the two disagree on whether %d waits for %d", g, target, waiter, other)
					}
				}
			}
		}
	}
}

func TestEachLevelIncludesTheOneBefore(t *testing.T) {
	for f := range trace.Functions() {
		for kind := range trace.Other + 1 {
			for level := Data; level <= May; level++ {
				below, target := TargetOf(kind, &f, level-1), TargetOf(kind, &f, level)
				if below != Nothing && target != below && target != Members && (below != Sources || target != Sharers) {
					t.Errorf("%s as %s waits for %d, but for %d one level lower", f.Name, kind, target, below)
				}
			}
		}
	}
}

// script is a run with one thread a rank and one step a call. Group 0 is every rank's first call.
type script struct {
	waits [][]Wait
	next  []int
}

func (s *script) Threads() int             { return len(s.waits) }
func (s *script) ThreadOf(call Call) int   { return call.Rank }
func (s *script) Member(_, place int) Call { return Call{Rank: place} }

func (s *script) NextCall(_ context.Context, thread int, steps []Step) ([]Step, error) {
	event := s.next[thread]
	if event == len(s.waits[thread]) {
		return steps, nil
	}
	s.next[thread]++
	return append(steps, Step{Call{thread, event}, s.waits[thread][event]}), nil
}

func replayScript(t *testing.T, visitor Visitor, waits ...[]Wait) {
	t.Helper()
	if err := Replay(t.Context(), &script{waits, make([]int, len(waits))}, visitor); err != nil {
		t.Fatal(err)
	}
}

func TestNobodyLeavesABarrierBeforeAllHaveEntered(t *testing.T) {
	const ranks = 1000
	entered, returned := 0, 0
	visitor := Visitor{
		Enter: func(int, []Step) { entered++ },
		Return: func(thread int, _ []Step) {
			returned++
			if entered < ranks {
				t.Fatalf("rank %d returned after %d entries", thread, entered)
			}
		},
	}
	barrier := []Wait{{Calls: ranks, Waiters: ranks}}
	replayScript(t, visitor, slices.Repeat([][]Wait{barrier}, ranks)...)
	if returned != ranks {
		t.Errorf("%d ranks returned, want %d", returned, ranks)
	}
}

func TestACycleIsReportedAndCut(t *testing.T) {
	var cycles [][]Call
	returned := 0
	visitor := Visitor{
		Return: func(int, []Step) { returned++ },
		Cycle:  func(calls []Call) (int, bool) { cycles = append(cycles, calls); return 0, true },
	}
	// Ranks 1 and 2 wait for each other's second call. Rank 0 only waits for one of them.
	replayScript(t, visitor, []Wait{For(Call{1, 1})}, []Wait{For(Call{2, 1}), {}}, []Wait{For(Call{1, 1}), {}})
	if len(cycles) != 1 || !slices.Equal(cycles[0], []Call{{1, 0}, {2, 0}}) || returned != 5 {
		t.Errorf("the cycles are %v, and %d of 5 calls returned", cycles, returned)
	}
}

// members has two groups of two: threads 2 and 3, and threads 4 and 5.
type members struct{}

func (members) ThreadOf(c Call) int          { return c.Rank }
func (members) Member(group, place int) Call { return Call{Rank: 2 + 2*group + place} }

// One member of a scan may test for it while another waits, and the two then count the waiters differently.
func TestAWaitOutlastsTheCountOfWaiters(t *testing.T) {
	s := NewScheduler(6, members{})
	for range 6 {
		s.Next()
	}
	s.Pass(2, 1)
	waits := []bool{
		s.Await(0, Wait{Calls: 2, Waiters: 1}),
		s.Await(1, Wait{Calls: 1, Waiters: 1}),
		s.Await(1, Wait{Calls: 2, Group: 1, Waiters: 1}),
	}
	s.Pass(3, 1)
	if next, ok := s.Next(); !ok || next != 0 || !waits[0] || waits[1] || !waits[2] {
		t.Errorf("the waits were %v, and then thread %d could go on: %v", waits, next, ok)
	}
}
