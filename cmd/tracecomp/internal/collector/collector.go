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
	// The first comes at 4 MB for each 100 of this.
	firstPercent = 700
	// Most of a large heap is pages without pointers, so collecting it more often costs little.
	percent = 40
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*int), func(p int) { debug.SetGCPercent(p) }, percent)
}
