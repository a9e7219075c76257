package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
)

func TestEachReturnsTheErrorOfTheLowestTask(t *testing.T) {
	err := Each(WithJobs(context.Background(), 8), 1000, func(i int) error {
		if runtime.Gosched(); i >= 500 {
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	if fmt.Sprint(err) != "task 500" {
		t.Errorf("got %v", err)
	}
}

func TestOrderedDeliversInOrderUntilItFails(t *testing.T) {
	full := errors.New("full")
	for _, room := range []int{2000, 700} {
		fetched, delivered := 0, 0
		err := Ordered(WithJobs(context.Background(), 5),
			func(item *int) (bool, error) { *item, fetched = fetched, fetched+1; return *item < 1000, nil },
			func(item *int) { runtime.Gosched(); *item *= 2 },
			func(item *int) error {
				if *item != 2*delivered {
					t.Errorf("got %d at place %d", *item, delivered)
				}
				if delivered++; delivered == room {
					return full
				}
				return nil
			})
		if delivered != min(room, 1000) || errors.Is(err, full) != (room < 1000) {
			t.Errorf("delivered %d: %v", delivered, err)
		}
	}
}
