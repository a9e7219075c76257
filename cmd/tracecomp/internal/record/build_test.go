package record

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// MPICH's header declares every function, and so is a second source for the signatures.
func TestSignaturesFitTheHeader(t *testing.T) {
	preprocess := exec.Command(sharedtest.Program(t, mpitest.MPICH.Tool("mpicc")), "-E", "-xc", "-")
	preprocess.Stdin = strings.NewReader("#include <mpi.h>")
	header := strings.Join(strings.Fields(string(must(preprocess.Output()))), " ")
	patterns := map[string]string{
		"count": `^(int|MPI_Count) \w*count$`, "counts": `^const int \w+counts\[`, "type": `^MPI_Datatype \w+$`, "types": `Datatype \w+\[`,
		"buffer": `void \*`, "partitions": `^int partitions`, "to": `^int dest`, "from": `^int (source|dest)`, "root": `^int root`,
		"tag": `^int (send)?tag`, "from_tag": `^int (recv)?tag`, "label": `^int tag`, "comm": `^MPI_Comm \w+$`,
		"old_comm": `^MPI_Comm \*`, "child": `^MPI_Comm \*`, "group_comm": `^MPI_Comm \*`, "request": `^MPI_Request \*`,
		"requests": `^MPI_Request (\*|\w+\[)`, "length": `^int (in)?count`, "index": `^int \*inde?x`, "done": `^int \*outcount`,
		"indices": `indices\[`, "flag": `^int \*flag`, "status": `^MPI_Status `, "message": `^MPI_Message \*`,
	}
	known := argumentsByStem()
	for f := range trace.Functions() {
		w, recorded := plan(f, known)
		if !recorded {
			continue
		}
		declared := regexp.MustCompile(`int ` + f.Name + `\((.*?)\)`).FindStringSubmatch(header)
		needsArguments := f.Class != trace.ClassLocal && f.Class != trace.ClassInit && f.Class != trace.ClassFinalize && f.Class != trace.ClassOneSided
		if declared == nil || needsArguments && strings.Count(declared[1], ",")+1 != len(w.arguments) {
			t.Errorf("%s is declared as %q, and its signature is %v", f.Name, declared, w.arguments)
			continue
		}
		for i, role := range w.arguments {
			parameter := strings.TrimSpace(strings.Split(declared[1], ",")[i])
			if role != "_" && !regexp.MustCompile(patterns[strings.TrimPrefix(role, "other.")]).MatchString(parameter) {
				t.Errorf("%s: %q is taken for %s", f.Name, parameter, role)
			}
		}
	}
}

func TestLibraryCompilesWithoutWarnings(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		folder := t.TempDir()
		if err := writeSources(folder); err != nil {
			t.Fatal(err)
		}
		check := exec.Command(sharedtest.Program(t, m.Tool("mpicc")), "-std=gnu11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", filepath.Join(folder, "recorder.c"))
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v\n%.3000s", err, output)
		}
	})
}

func TestCompilerFollowsTheProgram(t *testing.T) {
	program := mpitest.MPICH.Compile(t, "halo.c")
	options := Options{Cache: cache}
	byProgram, byLauncher := must(Build(t.Context(), options, []string{"env", program})), must(Build(t.Context(), options, []string{"mpirun.mpich", "./script"}))
	if byProgram.openMPI || *byProgram != *byLauncher {
		t.Errorf("for MPICH: %+v by the program, and %+v by the launcher", byProgram, byLauncher)
	}
	options.Compiler = sharedtest.Program(t, mpitest.OpenMPI.Tool("mpicc"))
	if _, err := Build(t.Context(), options, []string{program}); err == nil || !strings.Contains(err.Error(), "the program links libmpich") {
		t.Errorf("with the wrong compiler: %v", err)
	}
}

func TestRecorderOfAnotherMPIStandsAside(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		other := map[mpitest.MPI]mpitest.MPI{mpitest.OpenMPI: mpitest.MPICH, mpitest.MPICH: mpitest.OpenMPI}[m]
		library := must(Build(t.Context(), Options{Cache: cache, Compiler: sharedtest.Program(t, other.Tool("mpicc"))}, nil))
		job := m.Command(t, 2, slices.Concat([]string{"env"}, library.Environment(t.TempDir()), []string{m.Compile(t, "halo.c"), "3"})...)
		output := mpitest.Capture(job)
		if err := job.Run(); err != nil || !strings.Contains(output.String(), "total 20 ") || !strings.Contains(output.String(), "--mpicc") {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

func TestLauncherPassesTheRecorderOn(t *testing.T) {
	const forward = "-x LD_PRELOAD -x TRACECOMP_RECORD"
	for _, tc := range []struct {
		openMPI       bool
		command, want string
	}{
		{true, "mpirun -n 2 a : -n 1 b", "mpirun " + forward + " -n 2 a : " + forward + " -n 1 b"},
		{true, "mpiexec -x LD_PRELOAD=own.so a", "mpiexec " + forward + " -x LD_PRELOAD=r.so:own.so a"},
		{true, "mpirun --mca mca_base_env_list A a", "mpirun --mca mca_base_env_list A;LD_PRELOAD;TRACECOMP_RECORD a"},
		{true, "srun a LD_PRELOAD=text :", "srun a LD_PRELOAD=text :"},
		{false, "mpirun -genv LD_PRELOAD own.so a", "mpirun -genv LD_PRELOAD r.so:own.so a"},
	} {
		library := Library{Path: "r.so", openMPI: tc.openMPI}
		if got, _ := library.adapt(strings.Fields(tc.command), "out"); strings.Join(got, " ") != tc.want {
			t.Errorf("%s became %v", tc.command, got)
		}
	}
}

func FuzzParseListing(f *testing.F) {
	f.Add("\tlibmpi_mpifh.so.40 => /lib/libmpi_mpifh.so.40 (0x7f)\n\tlibmpi.so.40 => /a b/libmpi.so.40 (0x7f)\n")
	f.Add("\tlibmpich.so.12 => not found\n")
	f.Fuzz(func(t *testing.T, listing string) {
		if mpi := parseListing(listing); mpi != nil && (!filepath.IsAbs(mpi.path) || !strings.Contains(listing, mpi.soname+" => "+mpi.path)) {
			t.Fatalf("%+v is not in %q", mpi, listing)
		}
	})
}
