package waits

import (
	"fmt"
	"testing"
	"time"
)

func TestABroadcastWaitsForARelayIfItReturnsSoonAfter(t *testing.T) {
	// Rank 0 is the root, and enters at 20. The table is about rank 1.
	for _, c := range []struct {
		name               string
		entry, relay, exit int
		forRoot, forRelay  time.Duration
	}{
		{"the other member comes before the root", 10, 15, 21, 10, 0},
		{"it returns soon after the other member", 10, 30, 31, 10, 10},
		{"the root has come already", 25, 35, 36, 0, 10},
		{"the wait is only four times the rest", 10, 28, 30, 10, 0},
		{"it returns before the other member comes", 10, 30, 22, 10, 0},
	} {
		r := measure(t, fmt.Sprintf("0,bcast,0,8,20,21\n1,bcast,0,8,%d,%d\n2,bcast,0,8,%d,40\n", c.entry, c.exit, c.relay))
		if got := r.WaitsOf(1); got[LateBroadcast] != c.forRoot*time.Second || got[OtherCollective] != c.forRelay*time.Second {
			t.Errorf("%s: it waits %v for the root and %v for a relay, want %d s and %d s", c.name, got[LateBroadcast], got[OtherCollective], c.forRoot, c.forRelay)
		}
	}
}
