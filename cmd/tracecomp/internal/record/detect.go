package record

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// mpiLibrary is the shared library that holds an MPI's C functions.
type mpiLibrary struct {
	soname, path string
	symbols      map[string]bool // those that it defines
}

func (m *mpiLibrary) defines(symbol string) bool { return m.symbols[symbol] }
func (m *mpiLibrary) isOpenMPI() bool            { return m.defines("ompi_mpi_comm_world") }

// hasStandardABI goes by the name that MPI 5 prescribes for such a library.
func (m *mpiLibrary) hasStandardABI() bool { return strings.Contains(m.soname, "mpi_abi") }

var libraryInListing = regexp.MustCompile(`(?m)^\s*(\S+) => (/.*) \(0x`)

// parseListing returns the libraries in the output of ldd.
func parseListing(listing string) (libraries []mpiLibrary) {
	for _, found := range libraryInListing.FindAllStringSubmatch(listing, -1) {
		libraries = append(libraries, mpiLibrary{soname: found[1], path: found[2]})
	}
	return libraries
}

// linkedMPI returns the library that defines PMPI_Init for a program, whatever its name, or nil.
func linkedMPI(ctx context.Context, binary string) *mpiLibrary {
	listing, _ := exec.CommandContext(ctx, "ldd", binary).Output() // it fails on scripts, which link nothing
	for _, library := range parseListing(string(listing)) {
		library.symbols = definedSymbols(library.path)
		if library.defines("PMPI_Init") {
			if path, err := filepath.EvalSymlinks(library.path); err == nil {
				library.path = path
			}
			return &library
		}
	}
	return nil
}

func definedSymbols(path string) map[string]bool {
	f, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	symbols, _ := f.DynamicSymbols()
	defined := map[string]bool{}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			defined[s.Name] = true
		}
	}
	return defined
}

// withInnerWords adds to a command the words within its own, such as those of the script after sh -c.
func withInnerWords(command []string) []string {
	words := slices.Clone(command)
	for _, word := range command {
		if inner := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>\"'", r) }); len(inner) > 1 {
			words = append(words, inner...)
		}
	}
	return words
}

// programMPI tries every word of a command, and so need not know any launcher's options.
func programMPI(ctx context.Context, command []string) *mpiLibrary {
	for _, word := range command {
		here, _ := filepath.Abs(word)
		for _, name := range []string{word, here} {
			if path, err := exec.LookPath(name); err == nil {
				path, _ = filepath.Abs(path)
				if mpi := linkedMPI(ctx, path); mpi != nil {
					return mpi
				}
				break
			}
		}
	}
	return nil
}

var launcherName = regexp.MustCompile(`^(?:mpirun|mpiexec|orterun|prterun)(\..*)?$`)

// launcherIn returns the place of mpirun in a command, which may start with env, timeout and the like, or else -1.
func launcherIn(command []string) int {
	return slices.IndexFunc(command, func(word string) bool { return launcherName.MatchString(filepath.Base(word)) })
}

// candidates lists compilers, the likeliest first.
func candidates(linked *mpiLibrary, command []string) (names []string) {
	if at := launcherIn(command); at >= 0 {
		launcher, err := exec.LookPath(command[at])
		if found := launcherName.FindStringSubmatch(filepath.Base(launcher)); err == nil && found != nil {
			beside := filepath.Join(filepath.Dir(launcher), "mpicc")
			names = append(names, beside+strings.Replace(found[1], ".hydra", ".mpich", 1))
		}
	}
	if linked != nil {
		compiler := "bin/mpicc"
		if linked.hasStandardABI() {
			compiler += "_abi"
		}
		names = append(names, filepath.Join(linked.path, "../..", compiler), filepath.Join(linked.path, "../../..", compiler))
	}
	// On a Cray, cc links the MPI.
	return append(names, "mpicc", "mpicc.openmpi", "mpicc.mpich", "mpiicx", "cc")
}

// findCompiler returns a compiler for the linked MPI, or for any if that is nil, and the MPI that it links.
func findCompiler(ctx context.Context, chosen string, linked *mpiLibrary, command []string) (string, *mpiLibrary, error) {
	if chosen != "" {
		target, err := targetOf(ctx, chosen)
		if err == nil && linked != nil && target.soname != linked.soname {
			err = fmt.Errorf("%s builds for %s, and the program links %s; name that MPI's compiler with --mpicc", chosen, target.soname, linked.soname)
		}
		return chosen, target, err
	}
	var broken error
	for _, name := range candidates(linked, command) {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		target, err := targetOf(ctx, name)
		if err == nil && (linked == nil || target.path == linked.path) {
			return name, target, nil
		}
		if name != "cc" {
			broken = cmp.Or(broken, err)
		}
	}
	what := "an MPI"
	if linked != nil {
		what = linked.path
	}
	return "", nil, cmp.Or(ctx.Err(), broken,
		fmt.Errorf("found no compiler for %s; install the MPI's development package or load its module, or name its mpicc with --mpicc", what))
}

// targetOf asks a compiler which MPI it links, by linking next to nothing.
func targetOf(ctx context.Context, compiler string) (*mpiLibrary, error) {
	if _, err := exec.LookPath(compiler); err != nil {
		return nil, fmt.Errorf("cannot run the compiler %s: %w; name the MPI's mpicc with --mpicc", compiler, errors.Unwrap(err))
	}
	const source = "#include <mpi.h>\nint probe(void) { return MPI_Finalize(); }\n"
	built, err := compile(ctx, compiler, "probe.c", nil, func(folder string) error {
		return os.WriteFile(filepath.Join(folder, "probe.c"), []byte(source), 0o666)
	})
	if err != nil {
		return nil, err
	}
	defer built.remove()
	if mpi := linkedMPI(ctx, built.path); mpi != nil {
		return mpi, nil
	}
	return nil, fmt.Errorf("%s links no shared MPI library that ldd can find; load the MPI's module, or name its mpicc with --mpicc", compiler)
}
