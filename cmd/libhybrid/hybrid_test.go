//go:build mpi

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/codec"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

func TestPreloadedAllreduce(t *testing.T) {
	m, library := mpitest.Linked(), filepath.Join(t.TempDir(), "hybrid.so")
	tags := map[mpitest.MPI]string{mpitest.OpenMPI: "mpi", mpitest.MPICH: "mpi,mpi_custom"}[m]
	if output, err := exec.Command("go", "build", "-tags", tags, "-buildmode=c-shared", "-o", library, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program := m.Compile(t, "allreduce.c", "-lm")
	for _, tc := range []struct {
		variables string
		count     int
		bound     float64 // or 0 for an exact call
	}{
		{"", 20480, 1e-4},
		{"COMPRESSION_MODE=1", 20479, 0},
		{"COMPRESSION_MODE=2", 300, 1e-4},
		{"COMPRESSION_THRESHOLD=1000 COMPRESSION_BOUND=0.01", 70000, 0.01},
		{"COMPRESSION_MODE=3", 20480, 0},
	} {
		command := slices.Concat([]string{"env", "LD_PRELOAD=" + library}, strings.Fields(tc.variables), []string{program, fmt.Sprint(tc.count)})
		job := m.Command(t, 5, command...)
		var complaints strings.Builder
		job.Stderr = &complaints
		output, err := job.Output()
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		if err != nil || len(lines) != 10 || strings.Contains(complaints.String(), "must be 1 or 2") != strings.HasSuffix(tc.variables, "=3") {
			t.Fatalf("%s: %v\n%s%s", tc.variables, err, output, &complaints)
		}
		for pair := range slices.Chunk(lines, 2) {
			if !reportFits(pair[0], pair[1], tc.count, tc.bound) {
				t.Errorf("%s, a bound of %g: %q", tc.variables, tc.bound, pair)
			}
		}
	}
	checkSmallFloats(t, m, library)
}

// checkSmallFloats sums values of up to 2.5e-5. A bound that the user sets is absolute, and the accuracy shows what that costs.
func checkSmallFloats(t *testing.T, m mpitest.MPI, library string) {
	program := m.Compile(t, "small_floats.c", "-lm")
	for bound, keepsThem := range map[string]bool{"": true, "1e-3": false} {
		output, err := m.Command(t, 2, "env", "LD_PRELOAD="+library, "COMPRESSION_BOUND="+bound, program).Output()
		var count int
		var microseconds, ratio, accuracy, miss float64
		if err == nil {
			_, err = fmt.Sscanf(string(output), "LOSSY_USED,%d,%g,%g,%g\n%g", &count, &microseconds, &ratio, &accuracy, &miss)
		}
		if err != nil || (miss <= 1e-4*2.5e-5) != keepsThem || (accuracy >= 99.99) != keepsThem {
			t.Errorf("a bound of %q: %v\n%s", bound, err, output)
		}
	}
}

// reportFits holds the library's line for a call against the program's own measure of it.
func reportFits(libraryLine, programLine string, count int, bound float64) bool {
	const rounding = 5e-7 // of a float below 16
	var (
		name, used                          string
		printedCount, same                  int
		miss, microseconds, ratio, accuracy float64
	)
	_, err := fmt.Sscan(strings.ReplaceAll(libraryLine, ",", " ")+" "+programLine, &used, &printedCount, &microseconds, &ratio, &accuracy, &name, &miss, &same)
	if err != nil || printedCount != count || microseconds <= 0 {
		return false
	}
	if bound == 0 || name == "product" {
		return used == "BASELINE_USED" && strings.HasSuffix(libraryLine, ",1.0,100.0") && miss < 10*rounding
	}
	claimed := 1 - accuracy/100
	return used == "LOSSY_USED" && same == 1 && ratio > 2 && miss > bound/10 && miss <= bound && miss <= claimed+rounding && claimed <= bound*1.001
}

func FuzzSettings(f *testing.F) {
	f.Add("2", "100", "1e-3")
	f.Add("", "-1", "NaN")
	f.Fuzz(func(t *testing.T, mode, threshold, bound string) {
		s, err := readSettings(func(name string) string {
			return map[string]string{"COMPRESSION_MODE": mode, "COMPRESSION_THRESHOLD": threshold, "COMPRESSION_BOUND": bound}[name]
		})
		if err == nil && (s.threshold < 1 || bound != "" && !codec.ValidBound(s.bound) || mode == "2" && s.threshold != 1) {
			t.Fatalf("accepted as %+v", s)
		}
	})
}
