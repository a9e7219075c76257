package otf2

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

// eztrace is what must be allowed for in an archive of EZTrace. Its faults
// depend on its version and the program's language, so they are read off the records.
type eztrace struct {
	// garbling has the functions in which some receive completes with impossible values.
	// The other completions in those functions are garbage too.
	garbling map[string]bool
	// worldOnly means that completions name the world whatever their communicator.
	worldOnly bool
}

// garbled reports whether the completion of a receive is not to be believed. It is false on nil.
func (e *eztrace) garbled(c *call) bool { return e != nil && e.garbling[c.Name] }

func (a *archive) surveyEZTrace(ctx context.Context) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(a.regions)), func(r *region) bool { return strings.HasPrefix(r.Name, "EZTrace ") }) {
		return nil
	}
	found := &eztrace{garbling: map[string]bool{}}
	var completing []string
	namesOthers := false
	err := pool.Each(ctx, len(a.threads), func(rank int) error {
		return a.eachOperation(ctx, rank, func(c *call, o *operation) {
			if o.kind != otf2spec.Irecv {
				return
			}
			a.mu.Lock()
			defer a.mu.Unlock()
			if isNull := int32(o.peer) < 0 && int32(o.peer) >= -2 && o.bytes == 0; !o.plausible() && !isNull {
				found.garbling[c.Name] = true
			} else if !slices.Contains(completing, c.Name) {
				completing = append(completing, c.Name)
			}
			namesOthers = namesOthers || o.comm != nil && o.comm.name != ""
		})
	})
	found.worldOnly = !namesOthers && slices.ContainsFunc(completing, func(name string) bool { return !found.garbling[name] })
	a.eztrace = found
	return err
}
