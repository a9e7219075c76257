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

	"golang.org/x/sys/unix"
)

// Run runs a command with this process's standard streams, records its ranks
// into a folder from Prepare, and returns its exit status as a shell would.
// Signals, and not a context, end it: they are passed on, and Run waits for what the launcher makes of them.
func (l *Library) Run(command []string, folder string) (status int, err error) {
	words, environment, err := l.adapt(command, folder)
	if err != nil {
		return 0, err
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
		return 0, fmt.Errorf("cannot start %s: %w", command[0], errors.Unwrap(err))
	}
	go func() {
		for s := range signals {
			// The terminal has sent its own to the launcher too, and a second one makes that give up cleaning.
			if s != syscall.SIGINT && s != syscall.SIGQUIT || !inForeground() {
				_ = job.Process.Signal(s)
			}
		}
	}()
	if err := job.Wait(); job.ProcessState == nil {
		return 0, err
	}
	if ended, ok := job.ProcessState.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
		return 128 + int(ended.Signal()), nil
	}
	return job.ProcessState.ExitCode(), nil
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
