package pool

import "context"

// Interruptible runs work that may block without looking at ctx, such as a write to a full pipe.
// If ctx ends first, it returns at once and leaves the work to finish on its own goroutine,
// so after an error the caller must not touch what the work writes.
func Interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- Guard(work) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
