package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/mpi"
)

// completions are the ways to complete all of some requests.
var completions = []func(*mpi.Comm, []*mpi.Request){
	func(c *mpi.Comm, requests []*mpi.Request) { c.Waitall(requests...) },
	func(c *mpi.Comm, requests []*mpi.Request) {
		for _, r := range slices.Backward(requests) {
			c.Wait(r)
		}
	},
	func(c *mpi.Comm, requests []*mpi.Request) {
		until(func() bool { return c.Waitany(requests...) < 0 })
	},
	func(c *mpi.Comm, requests []*mpi.Request) {
		until(func() bool { return c.Waitsome(requests...) == nil })
	},
	func(c *mpi.Comm, requests []*mpi.Request) {
		for _, r := range requests {
			until(func() bool { return c.Test(r) })
		}
	},
	func(c *mpi.Comm, requests []*mpi.Request) { until(func() bool { return c.Testall(requests...) }) },
	func(c *mpi.Comm, requests []*mpi.Request) {
		until(func() bool { i, ok := c.Testany(requests...); return ok && i < 0 })
	},
	func(c *mpi.Comm, requests []*mpi.Request) {
		until(func() bool { some, ok := c.Testsome(requests...); return ok && some == nil })
	},
}

func until(done func() bool) {
	for ok := false; !ok; {
		ok = done()
	}
}

type plannedMessage struct{ from, to, tag, padding int }

// Each payload starts with its place in the plan, and so shows whether it overtook another.
func TestRandomTrafficKeepsItsOrder(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const ranks = 4
		plan := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) plannedMessage {
			rank := rapid.IntRange(0, ranks-1)
			return plannedMessage{rank.Draw(r, "from"), rank.Draw(r, "to"), rapid.IntRange(0, 1).Draw(r, "tag"), rapid.IntRange(0, 9).Draw(r, "padding")}
		}), 0, 150).Draw(r, "plan")
		how, wild := rapid.IntRange(0, len(completions)).Draw(r, "how"), rapid.IntRange(0, 15).Draw(r, "wild ranks")
		config := mpi.Config{Ranks: ranks, Seed: rapid.Uint64().Draw(r, "seed"), Matches: true, Network: mpi.DefaultNetwork()}
		config.Network.EagerLimit = 40
		checkTrace(t, mustRun(t, config, func(c *mpi.Comm) error {
			return followPlan(c, plan, completions[(how+c.Rank())%len(completions)], wild>>c.Rank()&1 == 1)
		}))
	})
}

func followPlan(c *mpi.Comm, plan []plannedMessage, complete func(*mpi.Comm, []*mpi.Request), wild bool) error {
	var (
		sends, receives []*mpi.Request
		buffers         [][]int
	)
	for i, m := range plan {
		if m.from == c.Rank() {
			sends = append(sends, mpi.Isend(c, append([]int{i}, make([]int, m.padding)...), m.to, m.tag))
		}
	}
	for _, m := range slices.Backward(plan) {
		if m.to == c.Rank() {
			if wild {
				m.from, m.tag = mpi.AnySource, mpi.AnyTag
			}
			buffers = append(buffers, make([]int, 10))
			receives = append(receives, mpi.Irecv(c, buffers[len(buffers)-1], m.from, m.tag))
		}
	}
	complete(c, slices.Concat(receives, []*mpi.Request{nil}, sends))
	latest := map[[2]int]int{}
	for i, r := range receives {
		place := buffers[i][0]
		m := plan[place]
		channel := [2]int{m.from, m.tag}
		if wild {
			channel[1] = mpi.AnyTag
		}
		if earlier, ok := latest[channel]; ok && earlier >= place {
			return fmt.Errorf("message %d overtook message %d", earlier, place)
		}
		latest[channel] = place
		if err := expect("the status", r.Status(), mpi.Status{Source: m.from, Tag: m.tag, Bytes: 8 + 8*m.padding}); err != nil {
			return err
		}
	}
	return nil
}

func TestProbeAndNullPeers(t *testing.T) {
	checkTrace(t, mustRun(t, mpi.Config{Ranks: 2, Matches: true}, func(c *mpi.Comm) error {
		null := mpi.Sendrecv(c, []int{1}, mpi.ProcNull, 0, []int{0}, mpi.ProcNull, 0)
		_, early := c.Iprobe(mpi.AnySource, mpi.AnyTag)
		c.Barrier()
		if c.Rank() == 0 {
			mpi.Ssend(c, []int16{1, 2, 3}, 1, 9)
			return nil
		}
		status := c.Probe(mpi.AnySource, mpi.AnyTag)
		again, found := c.Iprobe(0, 9)
		data := make([]int16, mpi.Count[int16](status))
		mpi.Recv(c, data, status.Source, status.Tag)
		return errors.Join(expect("a null receive", null, mpi.Status{Source: mpi.ProcNull, Tag: mpi.AnyTag}),
			expect("an early probe", early, false), expect("a second probe", found && again == status, true),
			expectAll("the data", data, []int16{1, 2, 3}))
	}))
}

func TestVirtualTime(t *testing.T) {
	const late = time.Second
	network := mpi.Network{Latency: time.Millisecond, Overhead: time.Microsecond, Bandwidth: 1e6, EagerLimit: 1000}
	for name, tc := range map[string]struct {
		send          func(*mpi.Comm, []byte, int, int)
		bytes         int
		delay         time.Duration
		sent, arrived time.Duration
	}{
		"eager":       {mpi.Send[byte], 1000, 0, time.Microsecond, 2001 * time.Microsecond},
		"eager, late": {mpi.Send[byte], 1000, late, time.Microsecond, late + time.Microsecond},
		// The receiver's answer and the data each take one latency.
		"rendezvous":  {mpi.Send[byte], 2000, late, late + 3001*time.Microsecond, late + 4001*time.Microsecond},
		"synchronous": {mpi.Ssend[byte], 0, late, late + 1001*time.Microsecond, late + 2001*time.Microsecond},
	} {
		_, err := mpi.Run(t.Context(), mpi.Config{Ranks: 2, Network: network}, func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				tc.send(c, make([]byte, tc.bytes), 1, 0)
				return expect("the send's end", c.Now(), tc.sent)
			}
			c.Compute(tc.delay)
			mpi.Recv(c, make([]byte, tc.bytes), 0, 0)
			return expect("the receive's end", c.Now(), tc.arrived)
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
