//go:build mpi

package mpi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestOverTheRealTransport(t *testing.T) {
	const portable = "Algorithms|SplitAndDup|RandomTraffic|ProbeAndNull|FailureEnds"
	logs := t.TempDir() // one for each process, since the launcher would mix their lines
	job := mpitest.Linked().Command(t, 3, "sh", "-c", `exec "$@" > "$0/$$"`, logs, os.Args[0], "-test.v", "-test.timeout=5m", "-test.run="+portable)
	job.Env = append(job.Env, joinVariable+"=1")
	output, err := job.CombinedOutput()
	for _, log := range tracetest.Must(filepath.Glob(filepath.Join(logs, "*"))) {
		output = append(output, tracetest.Must(os.ReadFile(log))...)
	}
	if passed := strings.Count(string(output), "--- PASS: TestAlgorithmsEqualSerialReductionForEveryType ("); err != nil || passed != 3 {
		t.Fatalf("%v; %d processes passed:\n%s", err, passed, output)
	}
}
