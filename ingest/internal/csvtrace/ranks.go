package csvtrace

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/trace"
)

// ranks hands the rows of one file to the builders of their ranks.
type ranks struct {
	file     *file
	merging  bool // rows are held back until their threads can be merged
	byNumber map[int]*rank
	current  *rank
}

type rank struct {
	number  int
	builder *trace.RankBuilder
	held    *source.Merger
	// The last call of the last row's thread, and of the others.
	thread    int
	call      call
	otherCall map[int]call
}

type call struct {
	number   uint64
	function string
}

func newRanks(f *file) *ranks { return &ranks{file: f, byNumber: map[int]*rank{}} }

func (rs *ranks) add(r *row) error {
	if rs.current == nil || rs.current.number != r.rank {
		rs.current = rs.byNumber[r.rank]
		if rs.current == nil {
			if err := rs.file.claim(r.rank, rs.file.path); err != nil {
				return err
			}
			rs.current = &rank{number: r.rank, builder: rs.file.builder.Rank(r.rank)}
			if rs.merging {
				rs.current.held = source.NewMerger(rs.file.builder)
			}
			rs.byNumber[r.rank] = rs.current
		}
	}
	if rs.merging {
		rs.current.held.Hold(&r.Row, source.Marks{uint64(r.filled), r.call}, r.mergeTime())
		return nil
	}
	return rs.current.append(r)
}

func (rs *ranks) finish() error {
	for _, number := range slices.Sorted(maps.Keys(rs.byNumber)) {
		k := rs.byNumber[number]
		if rs.merging {
			err := k.held.Release(func(held *source.Row, marks source.Marks) error {
				if err := k.append(&row{Row: *held, filled: columnSet(marks[0]), call: marks[1]}); err != nil {
					return rs.file.errorAt(int(held.Place), err)
				}
				return nil
			})
			if k.held = nil; err != nil {
				return err
			}
		}
		k.builder.Close()
	}
	return nil
}

func (k *rank) append(r *row) error {
	if !r.filled.has(colEnd) {
		r.End = r.Start
	} else if !r.filled.has(colStart) {
		r.Start = r.End
	}
	if r.Thread != k.thread {
		if k.otherCall == nil {
			k.otherCall = map[int]call{}
		}
		k.otherCall[k.thread] = k.call
		k.thread, k.call = r.Thread, k.otherCall[r.Thread]
	}
	this := call{}
	if r.filled.has(colCall) {
		this = call{r.call, r.Function}
		r.Continues = this == k.call
	}
	k.call = this
	if class := r.Called.Class; class == trace.ClassComplete || class == trace.ClassStart || r.Kind == trace.Recv && class == trace.ClassUnknown {
		k.complete(r)
	}
	if r.known != nil {
		return k.builder.AddAs(r.known.formOf(&r.Event), &r.Event)
	}
	return k.builder.Add(&r.Event)
}

// complete fills the cells that a row leaves empty from the row that started or prepared its request.
func (k *rank) complete(r *row) {
	var start trace.Operation
	found := false
	if r.Request != trace.NoRequest {
		start, found = k.builder.Started(r.Request)
	}
	starts := r.Called.Class == trace.ClassStart
	if !found || starts && start.Kind != trace.Local || !starts && start.Kind != trace.Post {
		// A completion that names a source is a receive, even if its post is not in the trace.
		if !found && !starts && r.Kind == trace.Auto && r.filled.has(colPeer) && r.Status != trace.Failed {
			r.Kind = trace.Recv
		}
		return
	}
	if r.Status == trace.Failed || r.Status == trace.Freed || r.Kind == trace.Local {
		return
	}
	if !starts && r.Kind == trace.Auto {
		r.Kind = trace.Recv
	}
	if !r.filled.has(colPeer) {
		r.Peer = start.Peer
	}
	if !r.filled.has(colTag) {
		r.Tag = start.Tag
	}
	if !r.filled.has(colBytes) {
		r.Bytes = start.Bytes
	}
	if !r.filled.has(colComm) {
		r.Comm = start.Comm
	}
}
