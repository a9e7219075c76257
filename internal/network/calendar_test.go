package network

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestATransferFillsTheFreeTimeFromItsStart(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		var c calendar
		var isBusy [1000]bool // by nanosecond
		for range rapid.IntRange(1, 30).Draw(t, "transfers") {
			start, length := rapid.IntRange(0, 200).Draw(t, "start"), rapid.IntRange(1, 20).Draw(t, "length")
			want := start
			for left := length; left > 0; want++ {
				if !isBusy[want] {
					isBusy[want], left = true, left-1
				}
			}
			if got := c.book(time.Duration(start), time.Duration(length), true); got != time.Duration(want) {
				t.Fatalf("%d ns from %d end at %d, want %d", length, start, got, want)
			}
		}
	})
}
