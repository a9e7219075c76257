package main

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tracecomp/tracecomp/internal/engine/progress"
)

const (
	progressDelay = 400 * time.Millisecond
	progressTick  = 100 * time.Millisecond
	clearLine     = "\r\x1b[K"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// stage does one step of a command. If that takes long, a terminal shows how far it is.
func stage[T any](cmd *cobra.Command, name string, work func(context.Context) (T, error)) (T, error) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return work(cmd.Context())
	}
	meter, done := new(progress.Meter), make(chan struct{})
	var display sync.WaitGroup
	defer display.Wait()
	defer close(done)
	display.Go(func() {
		start := time.Now()
		for wait := progressDelay; ; wait = progressTick {
			select {
			case <-done:
				if wait != progressDelay {
					cmd.PrintErr(clearLine)
				}
				return
			case <-time.After(wait):
			}
			cmd.PrintErrf("%s%s… %s", clearLine, name, meter.Describe(time.Since(start)))
		}
	})
	return work(progress.With(cmd.Context(), meter))
}

// step is stage for work without a result.
func step(cmd *cobra.Command, name string, work func(context.Context) error) error {
	_, err := stage(cmd, name, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return err
}
