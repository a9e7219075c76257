package compress

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/outline/topology"
)

// Topology is how the ranks are arranged, as their traffic shows it.
type Topology struct {
	// Kind is "grid", "star", "tree", "all_to_all" or "irregular". A ring is a periodic grid of one dimension.
	Kind string `json:"kind"`
	// Dims are a grid's extents in x, y, z and w. The x coordinate changes fastest with the rank.
	Dims []int `json:"dims,omitempty"`
	// Periodic means that a grid joins its ends in every dimension that is longer than 2, and has one.
	Periodic bool `json:"periodic"`
}

// String returns words such as "3×3×3 periodic grid".
func (t Topology) String() string {
	if len(t.Dims) == 0 {
		return strings.ReplaceAll(t.Kind, "_", "-")
	}
	if len(t.Dims) == 1 && t.Periodic {
		return "ring"
	}
	if len(t.Dims) == 1 {
		return "line"
	}
	extents := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Dims), "[]"), " ", "×")
	if t.Periodic {
		return extents + " periodic grid"
	}
	return extents + " grid"
}

func topologyOf(s topology.Shape) Topology {
	return Topology{Kind: string(s.Kind), Dims: slices.Clone(s.Dims), Periodic: s.Periodic()}
}
