package samples

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

var (
	// runtime matches the libraries whose time is better told by their caller.
	runtime = regexp.MustCompile(`^(lib(c|m|mvec|pthread|stdc\+\+|c\+\+|gcc_s|gfortran|quadmath|ifcore\w*|imf|svml|intlc|ffi|open-pal)[.-]|libmpi|recorder-\w+\.so|ld-linux|linux-vdso)`)
	openMP  = regexp.MustCompile(`^lib(g|i|nv)?omp`)
	// outlined matches what a compiler adds to the name of a parallel region's function.
	outlined = regexp.MustCompile(`\.(_omp_fn|omp_outlined).*`)
)

// isIdle reports whether a thread only waits in OpenMP's runtime, or is busy with that.
func isIdle(frames []trace.Frame) bool {
	at := slices.IndexFunc(frames, func(f trace.Frame) bool { return !runtime.MatchString(f.Module) })
	return at >= 0 && openMP.MatchString(frames[at].Module)
}

// codeOf returns the frame that names a sample. That is the innermost in the user's source, unless it only starts a library's
// work: it is the main program, or lies far above. Without names, it is a module.
func codeOf(frames []trace.Frame) (code trace.Frame) {
	const farAbove = 6 // frames, not counting Python's standard library and NumPy
	frames = slices.DeleteFunc(slices.Clone(frames), func(f trace.Frame) bool { return len(frames) > 1 && isRuntime(f) })
	own := slices.IndexFunc(frames, func(f trace.Frame) bool { return f.File != "" && !strings.HasPrefix(f.File, "<system>/") })
	named := slices.IndexFunc(frames, func(f trace.Frame) bool { return f.Function != "" })
	between := slices.DeleteFunc(slices.Clone(frames[:max(own, 0)]), func(f trace.Frame) bool {
		return f.Function == "" || f.Module == "python" || f.Module == "numpy"
	})
	switch {
	case own >= 0 && (named < 0 || !isMain(frames[own:]) && len(between) < farAbove):
		code = frames[own]
	case named == 0 || named > 0 && (named == own || !isMain(frames[named:])):
		code = frames[named]
	case len(frames) > 0:
		code.Module = frames[0].Module
	}
	code.Function, code.Offset, code.Root = outlined.ReplaceAllString(code.Function, ""), 0, false
	return code
}

func isRuntime(f trace.Frame) bool {
	return runtime.MatchString(f.Module) || openMP.MatchString(f.Module) || strings.HasPrefix(f.File, "<system>/") && strings.Contains(f.File, "/include/")
}

// isMain reports whether the first of some frames is the main program. Fortran's is called by a main that the compiler adds.
func isMain(frames []trace.Frame) bool {
	isFortran := frames[0].Function == "MAIN__" || strings.HasPrefix(strings.ToLower(path.Ext(frames[0].File)), ".f")
	return frames[0].Function == "main" || frames[0].Function == "<module>" || isFortran && len(frames) == 2 && frames[1].Function == "main"
}

// Name returns words such as "chemistry (react.f90:88)".
func Name(code trace.Frame) string {
	place := trace.Frame{File: code.File, Line: code.Line}.String()
	switch {
	case code.Function != "" && code.File != "":
		return code.Function + " (" + place + ")"
	case code.Function != "" || code.File != "":
		return code.Function + place
	case code.Module != "":
		return code.Module
	}
	return "unknown code"
}
