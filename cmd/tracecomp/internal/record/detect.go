package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// mpiLibrary is the shared library that holds an MPI's C functions.
type mpiLibrary struct {
	soname, path string
	openMPI      bool
}

var mpiInListing = regexp.MustCompile(`(?m)^\s*(libmpi(?:ch|_ibm|_cray|_gnu|_intel|_nvidia|_aocc)?(?:_\d+)?\.so[.\d]*) => (/.*) \(0x`)

// parseListing finds the MPI in the output of ldd.
func parseListing(listing string) *mpiLibrary {
	found := mpiInListing.FindStringSubmatch(listing)
	if found == nil {
		return nil
	}
	return &mpiLibrary{found[1], found[2], strings.Contains(listing, "libopen-pal")}
}

func linkedMPI(ctx context.Context, binary string) *mpiLibrary {
	listing, _ := exec.CommandContext(ctx, "ldd", binary).Output() // it fails on scripts, which link nothing
	mpi := parseListing(string(listing))
	if mpi != nil {
		if path, err := filepath.EvalSymlinks(mpi.path); err == nil {
			mpi.path = path
		}
	}
	return mpi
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

// candidates lists compilers, the likeliest first.
func candidates(linked *mpiLibrary, command []string) (names []string) {
	if len(command) > 0 {
		launcher, err := exec.LookPath(command[0])
		if found := launcherName.FindStringSubmatch(filepath.Base(launcher)); err == nil && found != nil {
			names = append(names, filepath.Join(filepath.Dir(launcher), "mpicc"+strings.Replace(found[1], ".hydra", ".mpich", 1)))
		}
	}
	if linked != nil {
		names = append(names, filepath.Join(linked.path, "../../bin/mpicc"), filepath.Join(linked.path, "../../../bin/mpicc"))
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
	built, err := compile(ctx, compiler, "probe.c", func(folder string) error {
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
