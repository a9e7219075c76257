// Package record traces unmodified MPI programs. It compiles the C library in
// library/ for the program's MPI, and preloads it into the ranks.
package record

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	preloadVariable = "LD_PRELOAD"
	folderVariable  = "TRACECOMP_RECORD"
	// Open MPI sends only chosen variables to other nodes, by -x or by this list, and refuses both at once.
	forwardedList = "mca_base_env_list"
)

// Environment returns the variables, as NAME=value, that make a job record into a folder.
func (l *Library) Environment(folder string) []string {
	return []string{preloadVariable + "=" + l.before(os.Getenv(preloadVariable)), folderVariable + "=" + folder}
}

// LauncherOptions returns what mpirun needs to pass the Environment on to other nodes.
func (l *Library) LauncherOptions() []string {
	if !l.openMPI {
		return nil
	}
	return []string{"-x", preloadVariable, "-x", folderVariable}
}

// before puts the recorder first, so that it sees the program's calls and not another tool's.
func (l *Library) before(preloaded string) string {
	return strings.TrimSuffix(l.Path+":"+preloaded, ":")
}

// adapt returns the command and the variables to add for a recorded run.
func (l *Library) adapt(command []string, folder string) (words, environment []string) {
	const forwarded = ";" + preloadVariable + ";" + folderVariable
	environment = l.Environment(folder)
	options := l.LauncherOptions()
	if list := os.Getenv("OMPI_MCA_" + forwardedList); list != "" {
		environment, options = append(environment, "OMPI_MCA_"+forwardedList+"="+list+forwarded), nil
	}
	if !launcherName.MatchString(filepath.Base(command[0])) || slices.Contains(command, forwardedList) {
		options = nil
	}
	for i, word := range command {
		follows := func(back int, options ...string) bool { return i >= back && slices.Contains(options, command[i-back]) }
		if own, sets := strings.CutPrefix(word, preloadVariable+"="); sets && follows(1, "-x", "-genv", "-env", "env") {
			word = preloadVariable + "=" + l.before(own)
		} else if follows(1, preloadVariable) && follows(2, "-genv", "-env") {
			word = l.before(word)
		} else if follows(1, forwardedList) {
			word += forwarded
		}
		words = append(words, word)
		if i == 0 || word == ":" {
			words = append(words, options...)
		}
	}
	return words, environment
}

// Run runs a command with this process's standard streams, records its ranks
// into a folder from Prepare, and returns its exit status as a shell would.
// Signals, and not a context, end it: they are passed on, and Run waits for what the launcher makes of them.
func (l *Library) Run(command []string, folder string) (status int, err error) {
	words, environment := l.adapt(command, folder)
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
