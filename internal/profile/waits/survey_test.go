package waits

import (
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestASurveyTidiesTimesAsAMeasurementDoes(t *testing.T) {
	const receive = "0,recv,1,8,1,20\n"
	for _, c := range []struct {
		name, sender string
		want         time.Duration
	}{
		{"tidy times", "1,send,0,8,5,6\n", 4},
		{"the send overlaps the call before", "1,wtime,,,2,9\n1,send,0,8,5,10\n", 8},
		{"it lies within an earlier call", "1,wtime,,,2,12\n1,wtime,,,3,4\n1,send,0,8,5,6\n", 11},
		{"it lies within a function of the program", "1,solve,,,2,12\n1,send,0,8,5,6\n", 4},
		{"it precedes the return of MPI_Init", "1,init,,,2,7\n1,send,0,8,5,8\n", 6},
	} {
		surveyed := tracetest.Must(Survey(t.Context(), graphOf(t, receive+c.sender))).LateSenders[0]
		if measured := measure(t, receive+c.sender).WaitsOf(0)[LateSender]; surveyed != c.want*time.Second || measured != surveyed {
			t.Errorf("%s: the survey has %v and the measurement %v, want %d s", c.name, surveyed, measured, c.want)
		}
	}
}

func TestAMeetingIsAWholeCallOnEveryRank(t *testing.T) {
	const first = "0,barrier,,,1,4\n0,barrier,,,5,8\n"
	for rows, want := range map[string]int{"1,barrier,,,2,4\n1,barrier,,,6,8\n": 3, "1,barrier,,,2,8\n1,barrier,,,2,8\n": 1} {
		if got := measure(t, first+rows).Phases(); got != want {
			t.Errorf("%d phases with %q, want %d", got, rows, want)
		}
	}
}
