// Package collector tunes the garbage collector for the program, unless the user has. Import it for that effect.
// It needs so few other packages that it is initialised before go-graphviz, which would set off the first collections.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// A small heap is not worth collecting, since each collection scans all of go-graphviz's tables.
	firstCollection = 56 << 20
	// Most of a large heap is pages without pointers, so collecting it more often costs little.
	percent = 40
)

func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	unlimited := debug.SetMemoryLimit(firstCollection)
	// The first collection finds this object unused.
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(unlimited)
	}, struct{}{})
}
