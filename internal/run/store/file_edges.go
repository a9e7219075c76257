package store

// FileEdges is what a graph file states, and a trace leaves to be worked out.
// Its slices are indexed by vertex: by rank and then in program order, before any selection.
type FileEdges struct {
	Follows []bool // the vertex has a program edge from the one before it
	// Sources[First[v]:First[v+1]] are the starts of v's other in-edges.
	First, Sources []int32

	// Each of the rest is nil where the file does not state it.
	Number       []int32   // the position in the file, if that is not the index
	LogicalTime  []int64   // negative where unknown
	WallTime     []float64 // NaN where unknown
	CollectiveID []int64   // negative where unknown
	EventType    []uint16  // an index into EventTypes
	EventTypes   []string
	HasTags      bool
	HasBytes     bool
}
