// Package finish calls wasmcache.Finish as soon as go-graphviz has compiled or loaded its code.
package finish

import (
	_ "github.com/goccy/go-graphviz/cdt" // the part of the library that waits only for the compiled code

	"github.com/tracecomp/tracecomp/export/internal/wasmcache"
)

func init() { wasmcache.Finish() }
