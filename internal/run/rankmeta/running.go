package rankmeta

import (
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/internal/process"
)

const (
	// longestPulse allows for a late write of Seen, and for clocks that differ a little.
	longestPulse = 5 * time.Second
	// The events of ranks on this host are settled at once, but for the call that each is in.
	// Those from another host may stay in its cache for 35 seconds, by Linux's defaults.
	nearDelay, farDelay = time.Second, 45 * time.Second
)

// MayWrite reports whether the rank is known to live, and is not done with its files. On another host, only rank 0 shows that.
func (h Head) MayWrite() bool { return h.State != "ended" && h.lives(h.Process.State()) }

func (h Head) lives(state process.State) bool {
	return state == process.Running || state == process.Unknown && time.Since(time.Unix(h.Seen, 0)).Abs() < longestPulse
}

// Running reports whether a job still runs and has lost no rank, given its folder and the files in that.
// What the ranks' files show is sure only up to some delay ago.
func Running(folder string, files []string) (delay time.Duration, running bool) {
	delay = nearDelay
	for _, name := range files {
		var rank int
		if _, err := fmt.Sscanf(name, "rank-%d.meta", &rank); err != nil {
			continue
		}
		h := ReadHead(folder, rank)
		if h.State == "" || h.State == "ended" {
			continue
		}
		state := h.Process.State()
		if state == process.Gone {
			return 0, false
		}
		if state == process.Unknown {
			delay = farDelay
		}
		running = running || h.lives(state)
	}
	return delay, running
}
