package store

// Span is a rank's events from First up to but without End.
type Span struct{ First, End int }

// Deriver makes a value of a public type from another. The type embeds it as it does a Handle.
type Deriver[T, Parts any] struct {
	from  T
	apply func(T, Parts) (T, error)
}

// NewDeriver returns the deriver of a value.
func NewDeriver[T, Parts any](from T, apply func(T, Parts) (T, error)) Deriver[T, Parts] {
	return Deriver[T, Parts]{from, apply}
}

func (d Deriver[T, Parts]) derive(parts Parts) (T, error) { return d.apply(d.from, parts) }

// Derive returns an excerpt: a rank in memory with some spans of a rank's events, or a trace with such ranks.
// It fails only if spooled events cannot be read back.
func Derive[T, Parts any](public interface{ derive(Parts) (T, error) }, parts Parts) (T, error) {
	return public.derive(parts)
}
