package waits

import (
	"testing"
	"time"
)

func TestWhenTwoRanksWereLastLevel(t *testing.T) {
	// In the end, rank 0 waits for rank 1.
	const end = "0,recv,1,8,50,61\n1,send,0,8,60,61\n"
	for _, c := range []struct {
		name, rows string
		limit      int
		want       time.Duration
	}{
		{"never before", "0,wtime,,,1,2\n1,wtime,,,1,2\n", 9, never},
		{"the waiter waited for the other", "0,recv,1,8,1,6\n1,send,0,8,5,6\n", 9, 5 * time.Second},
		{"the other waited for the waiter", "1,recv,0,8,1,8\n0,send,1,8,7,8\n", 9, 7 * time.Second},
		{"a message that nobody waited for", "0,bsend,1,8,1,2\n1,recv,0,8,7,8\n", 9, never},
		{"a wait for a third rank", "0,recv,2,8,1,6\n2,send,0,8,5,6\n", 9, never},
		{"both waited for a third in a barrier", "0,barrier,,,1,10\n1,barrier,,,2,11\n2,barrier,,,9,10\n", 9, 9 * time.Second},
		{"one came as late as the last member", "0,barrier,,,1,10\n1,barrier,,,9,11\n2,barrier,,,9,10\n", 9, 9 * time.Second},
		{"the limit ends the search", "0,recv,1,8,1,6\n1,send,0,8,5,6\n1,wtime,,,20,21\n1,wtime,,,30,31\n", 1, 21 * time.Second},
	} {
		r := measure(t, c.rows+end)
		waiter := r.Threads[0].End - 1
		if got, _ := r.lastLevel(waiter, r.At(waiter).Cause(), c.limit); got != c.want {
			t.Errorf("%s: at %v, want %v", c.name, got, c.want)
		}
	}
}
