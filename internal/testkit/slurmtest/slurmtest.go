// Package slurmtest runs a real Slurm cluster of one node for a test. It listens on the loopback interface only.
package slurmtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

const configuration = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[2]d
SlurmdPort=%[3]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=%[4]s
SlurmdUser=%[4]s
AuthInfo=socket=%[5]s/munge
StateSaveLocation=%[5]s/state
SlurmdSpoolDir=%[5]s/spool
SlurmctldPidFile=%[5]s/slurmctld.pid
SlurmdPidFile=%[5]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
`

// Start starts the daemons, and points Slurm's commands at them until the test ends.
func Start(t *testing.T) {
	t.Helper()
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	sharedtest.Program(t, "sbatch")
	folder, err := os.MkdirTemp("", "slurm") // a socket's path must be short
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	in := func(name string) string { return filepath.Join(folder, name) }

	host, err := os.Hostname()
	check(t, err)
	host, _, _ = strings.Cut(host, ".")
	me, err := user.Current()
	check(t, err)
	check(t, os.Chmod(folder, 0o755))
	check(t, os.Mkdir(in("spool"), 0o755))
	check(t, os.WriteFile(in("key"), []byte(rand.Text()+rand.Text()), 0o600))
	check(t, os.WriteFile(in("slurm.conf"), fmt.Appendf(nil, configuration, host, freePort(t), freePort(t), me.Username, folder), 0o644))
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	daemon(t, "munged", "--foreground", "--socket", in("munge"), "--key-file", in("key"), "--pid-file", in("munge.pid"), "--seed-file", in("seed"))
	Await(t, "munged's socket", func() bool {
		_, err := os.Stat(in("munge"))
		return err == nil
	})
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D")
	Await(t, "an idle node", func() bool { return output("sinfo", "--noheader", "--format", "%t") == "idle" })
	t.Cleanup(func() {
		output("scancel", "--user", me.Username)
		AwaitJobs(t)
	})
}

// AwaitJobs returns when the queue is empty.
func AwaitJobs(t *testing.T) {
	t.Helper()
	Await(t, "the end of all jobs", func() bool { return output("squeue", "--noheader") == "" })
}

// Await returns when a condition holds, and fails the test after two minutes.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for ", what)
		}
	}
}

func daemon(t *testing.T, name string, arguments ...string) {
	t.Helper()
	var log strings.Builder
	cmd := exec.Command(sharedtest.Program(t, name), arguments...)
	cmd.Stderr, cmd.WaitDelay = &log, 10*time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(&log)
		}
	})
}

func output(name string, arguments ...string) string {
	text, _ := exec.Command(name, arguments...).Output()
	return strings.TrimSpace(string(text))
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
