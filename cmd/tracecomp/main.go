// Command tracecomp condenses the traces of an MPI run into a small graph, and explains the run.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/tracecomp/tracecomp/cmd/tracecomp/internal/collector"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// exitStatus ends the program with a code, after a command has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	exitFound       exitStatus = 1 // check, diff or --max-slowdown found something, or run deadlocked
	exitFailed      exitStatus = 2
	exitInterrupted exitStatus = 130
)

// untilSignal returns a context that ends when the program is told to, so that it can remove its drafts.
func untilSignal() context.Context {
	ctx := context.Background()
	// A terminal that closes sends SIGHUP twice, so that stays caught. Under nohup it stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	return ctx
}

func main() {
	ctx := untilSignal()
	err := pool.Guard(func() error { return newRoot().ExecuteContext(ctx) })
	status, said := errors.AsType[exitStatus](err)
	switch {
	case err == nil || said:
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "tracecomp: interrupted")
		status = exitInterrupted
	default:
		fmt.Fprintln(os.Stderr, "tracecomp:", words.Plain(err.Error()))
		status = exitFailed
	}
	os.Exit(int(status))
}
