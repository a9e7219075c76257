// Package simgrid writes a run as a time-independent trace, for SimGrid's smpirun -replay.
package simgrid

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracecomp/tracecomp/export/internal/script"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/collective"
)

// ListName is the file that smpirun takes. It names the others, from their folder.
const ListName = "trace.txt"

// Write writes a complete run into a folder that is new or empty, and returns sentences on how that differs from the run.
// A nanosecond of work is one flop, so hosts of 1 Gf are as fast as the recorded ones.
func Write(ctx context.Context, path string, g *graph.Graph) (remarks []string, err error) {
	run, err := script.New(ctx, g)
	if err != nil {
		return nil, err
	}
	w := &writer{Run: run, ctx: ctx, shapes: collective.NewReader(run.Graph), tags: map[[2]int]int{}, plans: map[string]*plan{}}
	err = atomicfile.WriteFolder(ctx, path, func(folder string) error {
		var list strings.Builder
		for rank := range g.Trace().Ranks() {
			name := fmt.Sprintf("rank-%d.txt", rank)
			list.WriteString(name + "\n")
			if err := w.writeRank(filepath.Join(folder, name), rank); err != nil {
				return err
			}
		}
		return os.WriteFile(filepath.Join(folder, ListName), []byte(list.String()), 0o666)
	})
	return run.Remarks(), err
}

func (w *writer) writeRank(path string, rank int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w.out, w.rank, w.pending = bufio.NewWriter(f), rank, map[int]request{}
	w.action("init")
	last, err := w.Script(w.ctx, rank, w.add)
	if err != nil {
		return err
	}
	w.compute(last)
	w.action("finalize")
	if err := w.out.Flush(); err != nil {
		return err
	}
	return f.Close()
}
