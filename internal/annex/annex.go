// Package annex holds what the packages attach to a trace or graph for each
// other, out of their users' reach.
package annex

// Slot holds a T that only Of can reach, when a public type embeds it under an unexported name.
type Slot[T any] struct{ value T }

func (s *Slot[T]) slot() *T { return &s.value }

// Of returns the value in x's Slot.
func Of[T any](x interface{ slot() *T }) *T { return x.slot() }
