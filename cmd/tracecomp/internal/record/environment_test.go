package record

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestLauncherPassesTheRecorderOn(t *testing.T) {
	const forward = "-x LD_PRELOAD -x TRACECOMP_RECORD"
	for _, tc := range []struct {
		openMPI       bool
		command, want string
	}{
		{true, "mpirun -n 2 a : -n 1 b", "mpirun " + forward + " -n 2 a : " + forward + " -n 1 b"},
		{true, "mpiexec -x LD_PRELOAD=own.so a", "mpiexec " + forward + " -x LD_PRELOAD=r.so:own.so a"},
		{true, "mpirun --mca mca_base_env_list A a", "mpirun --mca mca_base_env_list A;LD_PRELOAD;TRACECOMP_RECORD a"},
		{true, "timeout 60 mpirun a", "timeout 60 mpirun " + forward + " a"},
		{true, "env A=1 LD_PRELOAD=x mpirun a LD_PRELOAD=y", "env A=1 LD_PRELOAD=r.so:x mpirun " + forward + " a LD_PRELOAD=y"},
		{true, "srun a LD_PRELOAD=text :", "srun a LD_PRELOAD=text :"},
		{false, "mpirun -genv LD_PRELOAD own.so a", "mpirun -genv LD_PRELOAD r.so:own.so a"},
	} {
		library := Library{Path: "r.so", openMPI: tc.openMPI}
		if got, _, err := library.adapt(strings.Fields(tc.command), "out"); err != nil || strings.Join(got, " ") != tc.want {
			t.Errorf("%s became %v, %v", tc.command, got, err)
		}
	}
}

// The second "node" is this machine, reached through a stand-in for ssh that, like ssh, passes on no variables.
// Open MPI 5 has one node here, because its daemons do not talk over the loopback interface.
func TestEveryNodeIsRecorded(t *testing.T) {
	const agent = `#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
exec env -i PATH="$PATH" HOME="$HOME" TMPDIR="$(dirname "$0")" sh -c "$*"
`
	mpitest.EachOf(t, []mpitest.MPI{mpitest.OpenMPI, mpitest.OpenMPI5}, func(t *testing.T, m mpitest.MPI) {
		program, home := m.Compile(t, "halo.c"), t.TempDir()
		write := func(name, text string) string {
			path := filepath.Join(home, name)
			if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o777) != nil {
				t.Fatal("cannot write ", path)
			}
			return path
		}
		t.Setenv("HOME", home)
		launch := append([]string{sharedtest.Program(t, m.Tool("mpirun"))},
			strings.Fields("--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo")...)
		if m == mpitest.OpenMPI {
			hosts := write("hosts", "localhost slots=1\n127.0.0.2 slots=1\n")
			launch = append(launch, "--mca", "oob_tcp_if_include", "lo", "--mca", "plm_rsh_agent", write("agent", agent), "--hostfile", hosts)
		}
		plain := slices.Concat(launch, []string{"-n", "2", program, "2"})
		expectBothRanks := func(name string, command []string) {
			t.Run(name, func(t *testing.T) {
				job := exec.CommandContext(t.Context(), command[0], command[1:]...)
				job.Env, job.Cancel = os.Environ(), func() error { return job.Process.Signal(syscall.SIGTERM) }
				if g, _ := startJob(t, job, Settings{}).complete(t); len(g.Trace().Ranks()) != 2 {
					t.Errorf("%d ranks were recorded", len(g.Trace().Ranks()))
				}
			})
		}
		expectBothRanks("timeout and env", slices.Concat([]string{"timeout", "-k", "5", "60", "env", "A=1", "LD_PRELOAD=libm.so.6"}, plain))
		expectBothRanks("app file", slices.Concat(launch, []string{"--app", write("app", "# two programs\n-n 1 "+program+" 2\n-n 1 "+program+" 2\n")}))
		write(".openmpi/mca-params.conf", "mca_base_env_list = HOME\n")
		expectBothRanks("list in a file", plain)
	})
}
