// Package record traces unmodified MPI programs. It compiles the C library in
// library/ for the program's MPI, and preloads it into the ranks.
package record

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Ending is how a job ended.
type Ending struct {
	// Status is its exit status, as a shell would give it.
	Status int
	// Stopped is when it was first told to end, or else when it failed. It is zero if the job ended well.
	Stopped time.Time
}

// Run runs a command with this process's standard streams, and records its ranks into a folder from Prepare.
// Signals, and not a context, end it: they are passed on, and Run waits for what the launcher makes of them.
func (l *Library) Run(command []string, folder string) (Ending, error) {
	words, environment, err := l.adapt(command, folder)
	if err != nil {
		return Ending{}, err
	}
	job := exec.Command(words[0], words[1:]...)
	job.Stdin, job.Stdout, job.Stderr = os.Stdin, os.Stdout, os.Stderr
	job.Env, job.SysProcAttr = append(os.Environ(), environment...), endWithParent()

	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(s) { // as under nohup, which the job should inherit
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	runtime.LockOSThread() // the parent of endWithParent is a thread
	defer runtime.UnlockOSThread()
	if err := job.Start(); err != nil {
		return Ending{}, fmt.Errorf("cannot start %s: %w", command[0], errors.Unwrap(err))
	}
	toldToEnd := make(chan time.Time, 1)
	go func() {
		for s := range signals {
			if s != syscall.SIGUSR1 && s != syscall.SIGUSR2 && len(toldToEnd) == 0 {
				toldToEnd <- time.Now()
			}
			// The terminal has sent its own to the launcher too, and a second one makes that give up cleaning.
			if s != syscall.SIGINT && s != syscall.SIGQUIT || !inForeground() {
				_ = job.Process.Signal(s)
			}
		}
	}()
	if err := job.Wait(); job.ProcessState == nil {
		return Ending{}, err
	}
	ending := Ending{Status: statusOf(job.ProcessState)}
	switch {
	case len(toldToEnd) > 0:
		ending.Stopped = <-toldToEnd
	case ending.Status != 0:
		ending.Stopped = time.Now()
	}
	return ending, nil
}

func statusOf(state *os.ProcessState) int {
	if ended, ok := state.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
		return 128 + int(ended.Signal())
	}
	return state.ExitCode()
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
