// Package progress lets long work say how far it is, to whoever put a Meter in the context.
package progress

import (
	"context"
	"sync/atomic"
)

type meterKey struct{}

// Meter counts the work of the current stage. A nil Meter counts nothing.
type Meter struct {
	done, total atomic.Int64
}

// With returns a context that carries m.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// From returns the context's Meter, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Expect starts a count towards total, in any unit; zero means unknown.
func (m *Meter) Expect(total int64) {
	if m != nil {
		m.done.Store(0)
		m.total.Store(total)
	}
}

// Add counts finished work.
func (m *Meter) Add(n int64) {
	if m != nil {
		m.done.Add(n)
	}
}

// Percent returns the finished share, if the total is known.
func (m *Meter) Percent() (int, bool) {
	total := m.total.Load()
	if total <= 0 {
		return 0, false
	}
	return int(min(100, 100*m.done.Load()/total)), true
}
