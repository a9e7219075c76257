// Package annex holds what the packages attach to a trace or graph for each
// other, out of their users' reach.
package annex

// Slot, embedded in a public type under an unexported name, holds a T that only Of can reach.
type Slot[T any] struct{ value T }

func (s *Slot[T]) slot() *T { return &s.value }

// Of returns the value in x's Slot.
func Of[T any](x interface{ slot() *T }) *T { return x.slot() }
