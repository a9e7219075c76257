package report

import (
	"time"

	"github.com/tracecomp/tracecomp/export/internal/timeline"
)

// This file starts the types that the scripts get. A test writes scripts/format.js from them, and tsc checks the scripts against that.
// Times are nanoseconds since the start of the run, and events are places among the held ones.

// part is the name of some JSON that the scripts unpack when they need it.
type part[T any] string

const (
	pairsPart  part[[]pairs]           = "pairs"
	passesPart part[passChart]         = "passes"
	totalsPart part[map[string]totals] = "totals"
	// pathPart is the critical path, as triples of a row, a start and an end.
	pathPart part[[]int64] = "path"
	// Each form of the graph has its own of these.
	picturePart part[picture]     = "picture"
	detailsPart part[[]attribute] = "details"
)

// data is what the scripts need of a run at once.
type data struct {
	// Name is the input's path.
	Name   string `json:"name"`
	Title  string `json:"title"`
	Letter string `json:"letter"`
	Key    string `json:"key"`
	Ranks  int    `json:"ranks"`
	Forms  []form `json:"forms"`

	// Timed is false if the axis is logical time.
	Timed bool `json:"timed"`
	// The run starts so many whole seconds and further nanoseconds into the trace's clock.
	Second int64         `json:"second"`
	Start  time.Duration `json:"start"`
	// Length is that of the axis. It exceeds the Wall time where it leaves room for calls that never returned.
	Length time.Duration `json:"length"`
	Wall   time.Duration `json:"wall"`
	// Skew is the most by which a rank's own clock differs from the axis.
	Skew time.Duration `json:"skew"`

	Rows []timeline.Row `json:"rows"`
	// Stretches are the times in which every call is held.
	Stretches [][2]time.Duration `json:"stretches"`
	// Bins are those of the summary.
	Bins    int               `json:"bins"`
	Columns []timeline.Column `json:"columns"`
	Notes   []note            `json:"notes"`
	// Cycles have events of which each waits for the next.
	Cycles    [][]int     `json:"cycles"`
	Places    []placeText `json:"places"`
	Codes     []codeText  `json:"codes"`
	Comms     []string    `json:"comms"`
	WaitKinds []string    `json:"waitKinds"`
	HasTags   bool        `json:"hasTags"`
}

// placeText is a function at a site. Where is the site in brief, as the tables have it.
type placeText struct {
	Function string            `json:"function"`
	Site     string            `json:"site"`
	Where    string            `json:"where"`
	Activity timeline.Activity `json:"activity"`
	// Traffic is the kind of traffic, beside messages, that the function makes.
	Traffic string `json:"traffic"`
}

// codeText is a function that the samples show. Brief lacks its file and line.
type codeText struct {
	Name  string `json:"name"`
	Brief string `json:"brief"`
}
