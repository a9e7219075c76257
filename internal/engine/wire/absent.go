//go:build !mpi

package wire

import "errors"

// Join fails in this build.
func Join() (Job, error) {
	return nil, errors.New("this build has no real MPI; install Open MPI or MPICH, and build with: go build -tags mpi ./cmd/tracecomp")
}
