package waits

import (
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

func TestTheCauseOfAWait(t *testing.T) {
	const none = -1
	at := func(kind Kind, entry time.Duration) need { return need{kind: kind, last: moment{entry: entry}} }
	// The call lasts from 10 to 20.
	for _, c := range []struct {
		name, function string
		needs          []need
		want           int
	}{
		{"the last of the sends", "MPI_Waitall", []need{at(LateSender, 12), at(LateSender, 17), at(LateSender, 15)}, 1},
		{"the first of two at one time", "MPI_Waitall", []need{at(LateSender, 12), at(LateSender, 12)}, 0},
		{"a send that has begun", "MPI_Recv", []need{at(LateSender, 10)}, none},
		{"a need that was dropped", "MPI_Send", []need{at(NoWait, 15)}, none},
		{"a late sender before a later receiver", "MPI_Waitall", []need{at(LateSender, 12), at(LateReceiver, 18)}, 0},
		{"the same in the other order", "MPI_Waitall", []need{at(LateReceiver, 18), at(LateSender, 12)}, 1},
		{"a receiver beside a sender that is not late", "MPI_Waitall", []need{at(LateSender, 5), at(LateReceiver, 18)}, 1},
		{"a collective after a sender", "MPI_Waitall", []need{at(LateSender, 12), at(OtherCollective, 14)}, 1},
		{"a receiver after a collective", "MPI_Waitall", []need{at(OtherCollective, 14), at(LateReceiver, 18)}, 1},
		{"no receiver counts in an exchange", "MPI_Sendrecv", []need{at(LateReceiver, 18)}, none},
		{"a test does not wait", "MPI_Test", []need{at(LateSender, 15)}, none},
	} {
		own := &call{function: new(trace.Lookup(c.function)), entry: 10, exit: 20, needs: c.needs}
		var want *need
		if c.want != none {
			want = &c.needs[c.want]
		}
		if got := own.chooseCause(); got != want {
			t.Errorf("%s: the cause is %+v, want %+v", c.name, got, want)
		}
	}
}
