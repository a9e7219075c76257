//go:build mpi

package mpi_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/mpitest"
)

func TestOverTheRealTransport(t *testing.T) {
	const portable = "Algorithms|SplitAndDup|RandomTraffic|ProbeAndNull|FailureEnds"
	job := mpitest.Linked().Command(t, 3, os.Args[0], "-test.v", "-test.timeout=5m", "-test.run="+portable)
	job.Env = append(job.Env, joinVariable+"=1")
	output, err := job.CombinedOutput()
	if passed := strings.Count(string(output), "--- PASS: TestAlgorithmsEqualSerialReductionForEveryType ("); err != nil || passed != 3 {
		t.Fatalf("%v; %d processes passed:\n%s", err, passed, output)
	}
}
