package annex

import (
	"sync"

	"github.com/tracecomp/tracecomp/internal/share"
)

// Graph is what an execution graph carries for other packages.
type Graph struct {
	// Share is nil, unless the graph is one process's part of a run.
	Share *share.Share
	// Memo has what analyses have worked out.
	Memo sync.Map
}
