package record

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

var sanitize = flag.Bool("sanitize", false, "build the recorder with the address and undefined-behaviour sanitizers")

// useSanitizers has every recorder of the tests built with the sanitizers.
func useSanitizers() {
	// Undefined behaviour traps, and the address sanitizer reports that, so all reports go to one place.
	compilerFlags = append(compilerFlags, "-O1", "-g", "-fsanitize=address,undefined", "-fsanitize-undefined-trap-on-error")
	// The recorder must come first, and no MPI frees all its memory.
	os.Setenv("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0:handle_sigill=2:handle_segv=0")
}

// watch has the sanitizers look at a job of Open MPI 4, and fails the test with what they report.
func watch(t *testing.T, job *exec.Cmd, library *Library) {
	t.Helper()
	runtime := strings.TrimSpace(string(must(exec.Command(sharedtest.Program(t, "gcc"), "-print-file-name=libasan.so").Output())))
	reports := filepath.Join(t.TempDir(), "report")
	// Only the ranks get the sanitizer's malloc, since the launcher has faults of its own.
	job.Env = append(job.Env, "OMPI_MCA_orte_fork_agent=env LD_PRELOAD="+library.before(runtime),
		fmt.Sprintf("ASAN_OPTIONS=%s:log_path=%s", os.Getenv("ASAN_OPTIONS"), reports))
	t.Cleanup(func() {
		for _, path := range must(filepath.Glob(reports + ".*")) {
			// A program with coroutines always gets one line of warning.
			if report := string(must(os.ReadFile(path))); strings.Count(report, "\n") > 1 || !strings.Contains(report, "swapcontext") {
				t.Errorf("%.3000s", report)
			}
		}
	})
}
