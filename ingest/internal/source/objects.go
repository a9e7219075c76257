package source

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Objects names the windows and files of a run as the recorder does: "world.win2" is the second
// window made from world. It is safe for concurrent use by different ranks.
type Objects struct {
	mu      sync.Mutex
	counts  map[objectCount]int
	defined map[string]trace.Comm
}

type objectCount struct {
	rank   int
	parent string
	object trace.Object
}

// Make returns the name of the next window or file that a rank makes. The Comm has all but its name.
func (o *Objects) Make(rank int, c trace.Comm) string {
	c.Parent = cmp.Or(c.Parent, trace.World)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.counts == nil {
		o.counts, o.defined = map[objectCount]int{}, map[string]trace.Comm{}
	}
	key := objectCount{rank, c.Parent, c.Object}
	o.counts[key]++
	c.Name = fmt.Sprintf("%s.%s%d", c.Parent, map[trace.Object]string{trace.ObjectWindow: "win", trace.ObjectFile: "file"}[c.Object], o.counts[key])
	if c.Parent == trace.Self {
		c.Name += fmt.Sprintf("-%d", rank)
	}
	define(o.defined, c)
	return c.Name
}

// define keeps one spelling of a file's path. Ranks may differ in that, and the result must not depend on which comes first.
func define(defined map[string]trace.Comm, c trace.Comm) {
	if earlier, known := defined[c.Name]; !known || c.Path < earlier.Path {
		defined[c.Name] = c
	}
}

// Define gives the builder all that were made, in any partition.
func (o *Objects) Define(b *trace.Builder, team *partition.Team) error {
	all := map[string]trace.Comm{}
	for _, defined := range partition.Gather(team, o.defined) {
		for _, c := range defined {
			define(all, c)
		}
	}
	for _, c := range all {
		if err := b.DefineComm(c); err != nil {
			return err
		}
	}
	return nil
}
