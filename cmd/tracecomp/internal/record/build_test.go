package record

import (
	"debug/elf"
	"os"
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
	t.Parallel()
	preprocess := exec.Command(sharedtest.Program(t, mpitest.MPICH5.Tool("mpicc")), "-E", "-xc", "-")
	preprocess.Env = append(os.Environ(), "MPICH_CC=gcc")
	preprocess.Stdin = strings.NewReader("#include <mpi.h>")
	header := strings.Join(strings.Fields(string(must(preprocess.Output()))), " ")
	patterns := map[string]string{
		"count": `^(int|MPI_Count) \w*count$`, "counts": `^const int \w+counts\[`, "type": `^MPI_Datatype \w+$`, "types": `Datatype \w+\[`,
		"buffer": `void \*`, "partitions": `^int partitions`, "to": `^int dest`, "from": `^int (source|dest)`, "root": `^int root`,
		"tag": `^int (send)?tag`, "from_tag": `^int (recv)?tag`, "label": `^int tag`, "comm": `^MPI_Comm \w+$`,
		"old_comm": `^MPI_Comm \*`, "child": `^MPI_Comm \*`, "group_comm": `^MPI_Comm \*`, "request": `^MPI_Request \*`,
		"requests": `^(const )?MPI_Request (\*|\w+\[)`, "length": `^int (in)?count`, "index": `^int \*inde?x`, "done": `^int \*outcount`,
		"indices": `indices\[`, "flag": `^int \*flag`, "status": `^MPI_Status `, "message": `^MPI_Message \*`,
		"op": `^MPI_Op op`, "colour": `^int color`, "group": `^MPI_Group \w+$`, "handle": `^MPI_Request request`, "target": `^int (target_)?rank`,
		"window": `^MPI_Win win`, "old_window": `^MPI_Win \*`, "new_window": `^MPI_Win \*`, "lock_type": `^int lock_type`, "assertion": `^int assert`,
		"file": `^MPI_File fh`, "old_file": `^MPI_File \*`, "new_file": `^MPI_File \*`, "path": `char \*filename`, "offset": `^MPI_Offset offset`,
		"callback": `^MPI_\w+_function \*`, "group_handle": `^MPI_Group \*`, "datatype_handle": `^MPI_Datatype \*`, "op_handle": `^MPI_Op \*`,
	}
	known := argumentsByStem()
	for f := range trace.Functions() {
		w, recorded := plan(f, known)
		if !recorded {
			continue
		}
		declared := regexp.MustCompile(`int ` + f.Name + `\((.*?)\)`).FindStringSubmatch(header)
		needsArguments := len(w.arguments) > 1 || f.Class != trace.ClassLocal && f.Class != trace.ClassInit && f.Class != trace.ClassFinalize
		if declared == nil || needsArguments && strings.Count(declared[1], ",")+1 != len(w.arguments) {
			t.Errorf("%s is declared as %q, and its signature is %v", f.Name, declared, w.arguments)
			continue
		}
		for i, role := range w.arguments {
			parameter := strings.TrimSpace(strings.Split(declared[1], ",")[i])
			pattern, known := patterns[strings.TrimPrefix(role, "other.")]
			if role != "_" && (!known || !regexp.MustCompile(pattern).MatchString(parameter)) {
				t.Errorf("%s: %q is taken for %s", f.Name, parameter, role)
			}
		}
	}
}

// A function that the table lacks would get a vertex, and one that the recorder lacks would be missed.
func TestEveryFunctionOfTheMPIsIsKnown(t *testing.T) {
	t.Parallel()
	mpitest.EachOf(t, mpitest.All, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		library := must(targetOf(t.Context(), sharedtest.Program(t, m.Tool("mpicc"))))
		source := wrappers(library.defines)
		for symbol := range library.symbols {
			stem, isMPI := strings.CutPrefix(symbol, "PMPI_")
			if !isMPI || strings.HasPrefix(stem, "T_") || stem == strings.ToUpper(stem) { // the tool interface, and Fortran
				continue
			}
			f := trace.Lookup(symbol)
			_, recorded := plan(f, argumentsByStem())
			if f.Class == trace.ClassUnknown {
				t.Errorf("MPI_%s is not in the table", stem)
			} else if recorded && !strings.Contains(source, "C_FUNCTION("+stem+",") {
				t.Errorf("MPI_%s is not wrapped", stem)
			}
		}
	})
}

// A Fortran name that the recorder lacks leads to a PMPI_ call, which it takes for the program's own.
func TestEveryFortranNameIsWrapped(t *testing.T) {
	t.Parallel()
	known := argumentsByStem()
	suffix := regexp.MustCompile(`(_cptr)?(_c)?(_f|_f08|_f08ts)?(_large)?_*$`)
	mpitest.EachOf(t, mpitest.All, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "messages.F90", "-DHEADER", "-fallow-argument-mismatch", "-Wl,--no-as-needed")
		source, checked := wrappers(linkedMPI(t.Context(), program).defines), 0
		for _, library := range parseListing(string(must(exec.Command("ldd", program).Output()))) {
			for symbol := range definedSymbols(library.path) {
				stem, isMPI := strings.CutPrefix(strings.ToLower(symbol), "mpi_")
				if !isMPI {
					continue
				}
				stem = strings.TrimPrefix(trace.Lookup(suffix.ReplaceAllString(stem, "")).Name, "MPI_")
				if w, _ := plan(trace.Lookup(stem), known); w.isPassive() || !strings.Contains(source, "C_FUNCTION("+stem+",") {
					continue
				}
				checked++
				if !strings.Contains(source, "FORTRAN_SYMBOL("+symbol+")") && !strings.Contains(source, "C_FUNCTION("+symbol[len("MPI_"):]+",") {
					t.Errorf("%s of %s is not wrapped", symbol, library.soname)
				}
			}
		}
		if checked < 400 {
			t.Errorf("only %d names were found", checked)
		}
	})
}

func TestLibraryCompilesWithoutWarnings(t *testing.T) {
	t.Parallel()
	mpitest.EachOf(t, mpitest.All, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		folder := t.TempDir()
		if err := must(targetOf(t.Context(), sharedtest.Program(t, m.Tool("mpicc")))).writeSources(folder); err != nil {
			t.Fatal(err)
		}
		files := []string{filepath.Join(folder, "recorder.c")}
		if m == mpitest.MPICH {
			files = must(filepath.Glob(filepath.Join(folder, "*.c"))) // each must also compile by itself
		}
		flags := []string{"-std=gnu11", "-Wall", "-Wextra", "-Wmissing-prototypes", "-Werror", "-fsyntax-only"}
		check := exec.Command(sharedtest.Program(t, m.Tool("mpicc")), append(flags, files...)...)
		check.Env = append(os.Environ(), "OMPI_CC=gcc", "MPICH_CC=gcc")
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
	if inScript := must(Build(t.Context(), options, []string{"sh", "-c", "date;" + program + " 3"})); *inScript != *byProgram {
		t.Errorf("for MPICH: %+v within a script", inScript)
	}
	options.Compiler = sharedtest.Program(t, mpitest.OpenMPI.Tool("mpicc"))
	if _, err := Build(t.Context(), options, []string{program}); err == nil || !strings.Contains(err.Error(), "the program links libmpich") {
		t.Errorf("with the wrong compiler: %v", err)
	}
}

func TestRecorderOfAnotherMPIStandsAside(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		other := map[mpitest.MPI]mpitest.MPI{mpitest.OpenMPI: mpitest.MPICH, mpitest.MPICH: mpitest.OpenMPI}[m]
		library := must(Build(t.Context(), Options{Cache: cache, Compiler: sharedtest.Program(t, other.Tool("mpicc"))}, nil))
		job := m.Command(t, 2, slices.Concat([]string{"env"}, library.Environment(t.TempDir()), []string{m.Compile(t, "halo.c"), "3"})...)
		output := mpitest.Capture(job)
		if err := job.Run(); err != nil || !strings.Contains(output.String(), "total 20 ") || !strings.Contains(output.String(), "--mpicc") {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

// A script hides which MPI its Python loads, so the recorder may be that of another.
func TestPluginKeepsItsOwnMPI(t *testing.T) {
	t.Parallel()
	host := filepath.Join(t.TempDir(), "host")
	must(exec.Command(sharedtest.Program(t, "cc"), "-DHOST", "-o", host, mpitest.Source("plugin.c"), "-ldl").Output())
	library := must(Build(t.Context(), Options{Cache: cache, Compiler: sharedtest.Program(t, mpitest.OpenMPI.Tool("mpicc"))}, nil))
	file := must(elf.Open(library.Path))
	defer file.Close()
	if needed := must(file.ImportedLibraries()); strings.Contains(strings.Join(needed, " "), "mpi") {
		t.Errorf("the recorder links %v", needed)
	}
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		folder := t.TempDir()
		job := m.Command(t, 2, slices.Concat([]string{"env"}, library.Environment(folder), []string{host, m.Compile(t, "plugin.c", "-shared", "-fPIC")})...)
		output := mpitest.Capture(job)
		err := job.Run()
		recorded := isFile(filepath.Join(folder, "rank-1.csv"))
		if err != nil || !strings.Contains(output.String(), "2 ranks") || recorded != m.IsOpenMPI() || strings.Contains(output.String(), "--mpicc") == recorded {
			t.Errorf("%v, recorded: %t\n%s", err, recorded, output)
		}
	})
}

func TestTheMPIIsWhateverDefinesPMPIInit(t *testing.T) {
	t.Parallel()
	folder, cc := t.TempDir(), sharedtest.Program(t, "cc")
	build := func(source string, arguments ...string) {
		job := exec.Command(cc, append([]string{"-xc", "-"}, arguments...)...)
		job.Dir, job.Stdin = folder, strings.NewReader(source)
		must(job.Output())
	}
	for _, name := range []string{"libmpi_amd.so.12", "libmpich_gnu_82.so.3"} {
		build("int PMPI_Init(void) { return 0; }", "-shared", "-fPIC", "-Wl,-soname,"+name, "-o", name)
		build("int PMPI_Init(void); int main(void) { return PMPI_Init(); }", "-L.", "-l:"+name, "-Wl,-rpath,"+folder, "-o", "app")
		if mpi := linkedMPI(t.Context(), filepath.Join(folder, "app")); mpi == nil || mpi.soname != name {
			t.Errorf("%s was not found", name)
		}
	}
}

func TestStandardABI(t *testing.T) {
	t.Parallel()
	m := setup{MPI: mpitest.MPICH5}
	r := start(t, m, 4, m.CompileWith(t, "mpicc_abi", "hard_cases.c"))
	r.expectTruth(t, slices.Collect(r.finish(t).Messages()))
}

func FuzzParseListing(f *testing.F) {
	f.Add("\tlibmpi_mpifh.so.40 => /lib/libmpi_mpifh.so.40 (0x7f)\n\tlibmpi.so.40 => /a b/libmpi.so.40 (0x7f)\n")
	f.Add("\tlibmpich.so.12 => not found\n")
	f.Fuzz(func(t *testing.T, listing string) {
		for _, library := range parseListing(listing) {
			if !filepath.IsAbs(library.path) || !strings.Contains(listing, library.soname+" => "+library.path) {
				t.Fatalf("%+v is not in %q", library, listing)
			}
		}
	})
}
