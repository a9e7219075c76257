// Package progress lets long work say how far it is, to whoever put a Meter in the context.
package progress

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

type meterKey struct{}

// Meter counts the work of the current stage. A nil Meter counts nothing.
type Meter struct {
	done, total atomic.Int64
	unit        atomic.Int32
	// passes counts the calls of Expect, and passBegan is the time of the last.
	passes    atomic.Int32
	passBegan atomic.Pointer[time.Time]
}

// Unit is what a Meter counts.
type Unit int32

// The units. Steps mean nothing to a user, and so have no rate.
const (
	Steps Unit = iota
	Bytes
	Events
)

// With returns a context that carries m.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// From returns the context's Meter, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Expect starts a count towards total; zero means unknown. Each further call starts another pass of the stage.
func (m *Meter) Expect(total int64, unit Unit) {
	if m != nil {
		m.unit.Store(int32(unit))
		m.done.Store(0)
		m.total.Store(total)
		m.passBegan.Store(new(time.Now()))
		m.passes.Add(1)
	}
}

// Add counts finished work.
func (m *Meter) Add(n int64) {
	if m != nil {
		m.done.Add(n)
	}
}

// Describe returns words such as "40%, 310.0 MB/s, 6 s left" for work that has taken some time.
func (m *Meter) Describe(elapsed time.Duration) string {
	done, total := m.done.Load(), m.total.Load()
	if done == 0 {
		return fmt.Sprintf("%.0f s", elapsed.Seconds())
	}
	var parts []string
	counted := elapsed
	if pass := m.passes.Load(); pass > 1 {
		parts, counted = append(parts, fmt.Sprint("pass ", pass)), time.Since(*m.passBegan.Load())
	}
	if total > 0 {
		parts = append(parts, fmt.Sprintf("%d%%", min(100, 100*done/total)))
	}
	perSecond := float64(done) / counted.Seconds()
	switch Unit(m.unit.Load()) {
	case Bytes:
		parts = append(parts, words.Bytes(int64(perSecond))+"/s")
	case Events:
		parts = append(parts, fmt.Sprintf("%.1f million events/s", perSecond/1e6))
	case Steps:
	}
	if done < total {
		return strings.Join(append(parts, fmt.Sprintf("%.0f s left", math.Ceil(float64(total-done)/perSecond))), ", ")
	}
	return strings.Join(append(parts, fmt.Sprintf("%.0f s", elapsed.Seconds())), ", ")
}
