package record

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

// Undefined behaviour traps, and the address sanitizer reports that, so all reports go to one place.
var sanitizers = []string{"-O1", "-g", "-fsanitize=address,undefined", "-fsanitize-undefined-trap-on-error"}

// unsanitized matches the tests that are about building, launching, or what is done with the trace.
// The sanitizer's malloc would also change where a program's time goes.
var unsanitized = regexp.MustCompile(`^[^/]*(Compile|MPI|ABI|Header|FortranName|Node|Stripped|Rebuilt|Waits|Busy|SlowRank|SlowLine)`)

// isSanitized reports whether a job gets a recorder with the sanitizers. Those of Open MPI 4 do, and the other MPIs test the usual one.
func isSanitized(t *testing.T, job *exec.Cmd) bool {
	return strings.Contains(job.String(), mpitest.OpenMPI.Tool("mpirun")) && !unsanitized.MatchString(t.Name())
}

// watch has the sanitizers look at a job of Open MPI 4, and fails the test with what they report.
func watch(t *testing.T, job *exec.Cmd, library *Library) {
	t.Helper()
	runtime := strings.TrimSpace(string(must(exec.Command(sharedtest.Program(t, "gcc"), "-print-file-name=libasan.so").Output())))
	reports := filepath.Join(t.TempDir(), "report")
	// Only the ranks get the sanitizer's malloc, since the launcher has faults of its own.
	job.Env = append(job.Env, "OMPI_MCA_orte_fork_agent=env LD_PRELOAD="+library.before(runtime),
		// An OpenCL driver may throw as it loads, which the sanitizer cannot follow in a C program.
		"HWLOC_COMPONENTS=-opencl",
		// The recorder must come first, and no MPI frees all its memory.
		"ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:handle_sigill=2:handle_segv=0:log_path="+reports)
	t.Cleanup(func() {
		for _, path := range must(filepath.Glob(reports + ".*")) {
			// A program with coroutines always gets one line of warning.
			if report := string(must(os.ReadFile(path))); strings.Count(report, "\n") > 1 || !strings.Contains(report, "swapcontext") {
				t.Errorf("%.3000s", report)
			}
		}
	})
}
