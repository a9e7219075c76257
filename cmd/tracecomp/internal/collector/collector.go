// Package collector tunes the garbage collector for the program, unless the user has. Import it for that effect.
// It needs so few other packages that it is initialised before go-graphviz, which would set off the first collections.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, and so takes no memory. It keeps a small heap from being collected
// again and again, which would scan all of go-graphviz's tables each time.
var ballast []byte

func init() {
	if os.Getenv("GOGC") == "" {
		// Most of the heap is pages without pointers, so collecting it more often costs little.
		debug.SetGCPercent(-1)
		ballast = make([]byte, 20<<20)
		debug.SetGCPercent(40)
		runtime.KeepAlive(ballast)
	}
}
