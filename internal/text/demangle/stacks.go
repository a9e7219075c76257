package demangle

import (
	"regexp"
	"slices"
	"strings"
)

const frameSeparator = ", "

// mpiFrame matches an MPI function as C or Fortran spells it.
var mpiFrame = regexp.MustCompile(`^(P?MPI_[A-Z][a-z0-9_]*|p?mpi_[a-z0-9_]+_)(\+0x[0-9a-f]+)?$`)

// OwnFrames returns a stack, which is innermost first, from the caller of its outermost MPI function.
// The frames within that belong to tracers and to the MPI library.
func OwnFrames(stack string) string {
	frames := strings.Split(stack, frameSeparator)
	for i, frame := range slices.Backward(frames[:len(frames)-1]) {
		if mpiFrame.MatchString(frame) {
			return strings.Join(frames[i+1:], frameSeparator)
		}
	}
	return stack
}

// loadedAddress matches an address in what Linux loads at a random page: a library, or a position-independent program.
var loadedAddress = regexp.MustCompile(`\b0x0*[5-7][0-9a-f]{8}([0-9a-f]{3})\b`)

// WithoutLoadAddresses returns a stack with only that part of each address which is the same in every run.
func WithoutLoadAddresses(stack string) string {
	return loadedAddress.ReplaceAllString(stack, "0x…$1")
}
