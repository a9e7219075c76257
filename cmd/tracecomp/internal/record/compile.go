package record

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
)

//go:embed library/*.[ch]
var sources embed.FS

var compilerFlags = []string{"-std=gnu11", "-O2", "-fPIC", "-fexceptions", "-fvisibility=hidden", "-shared", "-pthread"}

// unlinked drops the MPI that mpicc adds, since the recorder refers to none of its symbols.
var unlinked = []string{"-Wl,--as-needed"}

// Options say how to build the recorder. Both may be empty.
type Options struct {
	// Compiler is the mpicc to use, in place of the one that suits the program.
	Compiler string
	// Cache is the folder that keeps built recorders. By default it is in the
	// user's home, which the nodes of a cluster share.
	Cache string
	// flags are further ones for the compiler. Tests add the sanitizers.
	flags []string
}

// Library is a recorder that was built for one MPI.
type Library struct {
	Path    string
	openMPI bool
}

// Build returns the recorder for the MPI of a command's program, and compiles
// it unless the cache has it. If the command names no program that links an
// MPI, as a script does not, the MPI is that of its launcher or of mpicc.
func Build(ctx context.Context, options Options, command []string) (*Library, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("recording needs Linux")
	}
	cache, err := cacheFolder(options.Cache)
	if err != nil {
		return nil, err
	}
	command, flags := withInnerWords(command), slices.Concat(unlinked, options.flags)
	linked := programMPI(ctx, command)
	if l := libraryFor(cache, linked, flags); options.Compiler == "" && linked != nil && isFile(l.Path) {
		return l, nil
	}
	compiler, target, err := findCompiler(ctx, options.Compiler, linked, command)
	if err != nil {
		return nil, err
	}
	l := libraryFor(cache, target, flags)
	if isFile(l.Path) {
		return l, nil
	}
	built, err := compile(ctx, compiler, "recorder.c", flags, target.writeSources)
	if err != nil {
		return nil, err
	}
	defer built.remove()
	if err := install(ctx, built.path, l.Path); err != nil {
		return nil, fmt.Errorf("%w; name a folder that every node can read with --cache", err)
	}
	return l, nil
}

func cacheFolder(chosen string) (string, error) {
	if chosen == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a folder that every node can read with --cache", err)
		}
		chosen = filepath.Join(base, "tracecomp")
	}
	folder, err := filepath.Abs(chosen)
	if strings.ContainsAny(folder, " :;$") {
		return "", fmt.Errorf("LD_PRELOAD cannot hold the path %q; name a folder without spaces, colons, semicolons or $ with --cache", folder)
	}
	return folder, err
}

// libraryFor names a recorder by all that goes into it, so that none is ever stale.
func libraryFor(cache string, mpi *mpiLibrary, flags []string) *Library {
	if mpi == nil {
		return nil
	}
	hash := sha256.New()
	fmt.Fprintln(hash, runtime.GOARCH, compilerFlags, flags, mpi.path, wrappers(mpi.defines))
	if info, err := os.Stat(mpi.path); err == nil {
		fmt.Fprintln(hash, info.Size(), info.ModTime().Unix())
	}
	names, _ := fs.Glob(sources, "library/*")
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		hash.Write(text)
	}
	return &Library{Path: filepath.Join(cache, fmt.Sprintf("recorder-%x.so", hash.Sum(nil)[:8])), openMPI: mpi.isOpenMPI()}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (m *mpiLibrary) writeSources(folder string) error {
	library, _ := fs.Sub(sources, "library")
	generated := fmt.Sprintf("%sconst bool standard_abi = %t;\n%s", wrapperIncludes, m.hasStandardABI(), wrappers(m.defines))
	return cmp.Or(os.CopyFS(folder, library), os.WriteFile(filepath.Join(folder, "wrappers.c"), []byte(generated), 0o666))
}

// draft is a compiled library in a temporary folder.
type draft struct{ path string }

func (d draft) remove() { _ = os.RemoveAll(filepath.Dir(d.path)) }

func compile(ctx context.Context, compiler, main string, flags []string, write func(folder string) error) (draft, error) {
	folder, err := os.MkdirTemp("", "tracecomp-")
	if err != nil {
		return draft{}, err
	}
	d := draft{filepath.Join(folder, "recorder.so")}
	err = write(folder)
	if err == nil {
		err = runCompiler(ctx, compiler, slices.Concat(compilerFlags, flags, []string{"-o", d.path, filepath.Join(folder, main), "-ldl", "-lrt"}))
	}
	if err != nil {
		d.remove()
	}
	return d, err
}

// runCompiler tries the system's C compiler if mpicc cannot find the one that it was made for, as is usual with conda.
func runCompiler(ctx context.Context, compiler string, arguments []string) error {
	output, err := exec.CommandContext(ctx, compiler, arguments...).CombinedOutput()
	if err == nil {
		return nil
	}
	path, _ := exec.LookPath(compiler)
	libraries, _ := filepath.Abs(filepath.Join(path, "../../lib"))
	again := exec.CommandContext(ctx, compiler, append(arguments, "-Wl,-rpath,"+libraries)...)
	again.Env = append(os.Environ(), "OMPI_CC=cc", "MPICH_CC=cc")
	if again.Run() == nil {
		return nil
	}
	return fmt.Errorf("%s cannot compile the recorder (%w): %s; install a C compiler and the MPI's headers, or name another with --mpicc",
		compiler, cmp.Or(ctx.Err(), err), firstComplaint(string(output)))
}

func firstComplaint(output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "error") {
			return strings.TrimSpace(line)
		}
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ReplaceAll(output, "--", "")), " "))
}

func install(ctx context.Context, from, to string) error {
	data, err := os.ReadFile(from)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return atomicfile.Write(ctx, to, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}
