package engine

import (
	"context"
	"reflect"
	"sync"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// shared is a run that a team has read, and what has been worked out from it, as one process knows them.
type shared struct {
	run       *trace.Trace
	gathering *gathering

	mu sync.Mutex
	// The leader numbers what it shares, from 1. Each is the pages of a column or the bytes of a value.
	columns []spool.Pages
	values  [][]byte
	graphs  map[*graphdata.Graph]int
	// The others keep the values that they have received, by number.
	received map[int]func() (any, error)
}

func newShared(processes int) *shared {
	return &shared{gathering: newGathering(processes), graphs: map[*graphdata.Graph]int{}, received: map[int]func() (any, error){}}
}

func (t *Team) current() *shared {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.shared
}

// teamFor returns the context's team if that has read a run, and otherwise nil.
func teamFor(ctx context.Context, run *trace.Trace) *Team {
	if t := teamOf(ctx); t != nil && run != nil && t.current().run == run {
		return t
	}
	return nil
}

// pageRange is some pages of a column, or else of a rank's events or samples.
type pageRange struct{ Column, Rank, First, Count int }

const rankEvents, rankSamples = 0, -1

var getPages = define("pages", func(t *Team, _ int, r pageRange) ([][]byte, error) {
	s := t.current()
	switch r.Column {
	case rankSamples:
		return store.Of(s.run.Rank(r.Rank)).Samples.Pages().Pack(r.First, r.Count)
	case rankEvents:
		return store.Of(s.run.Rank(r.Rank)).Events.Pages().Pack(r.First, r.Count)
	}
	s.mu.Lock()
	pages := s.columns[r.Column-1]
	s.mu.Unlock()
	return pages.Pack(r.First, r.Count)
})

func (t *Team) fetcher(process, column, rank int) spool.Fetch {
	return func(first, count int) ([][]byte, error) {
		return getPages.call(t, process, pageRange{column, rank, first, count})
	}
}

var getValue = define("value", func(t *Team, _ int, number int) ([]byte, error) {
	s := t.current()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values[number-1], nil
})

// share returns the number under which the other processes can receive some plain data, which may have columns.
func share[T any](s *shared, value T) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	eachColumn(reflect.ValueOf(value), func(c spool.Shared) {
		if c.Number() == 0 {
			s.columns = append(s.columns, c.Share(len(s.columns)+1))
		}
	})
	s.values = append(s.values, partition.Encode(value))
	return len(s.values)
}

// received returns what convert makes of the value that the leader has shared under a number. It does that only once.
func received[T, Converted any](t *Team, number int, convert func(*T) Converted) (Converted, error) {
	s := t.current()
	s.mu.Lock()
	if s.received[number] == nil {
		s.received[number] = sync.OnceValues(func() (any, error) {
			data, err := getValue.call(t, 0, number)
			if err != nil {
				return nil, err
			}
			value := partition.Decode[T](data)
			eachColumn(reflect.ValueOf(value), func(c spool.Shared) { c.Attach(store.Of(s.run).Cache, t.fetcher(0, c.Number(), 0)) })
			return convert(&value), nil
		})
	}
	get := s.received[number]
	s.mu.Unlock()
	value, err := get()
	converted, _ := value.(Converted)
	return converted, err
}

// eachColumn visits the columns among the exported fields of a value, however deep.
func eachColumn(v reflect.Value, visit func(spool.Shared)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if c, isColumn := v.Interface().(spool.Shared); isColumn && !v.IsNil() {
			visit(c)
		} else {
			eachColumn(v.Elem(), visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				eachColumn(value, visit)
			}
		}
	default:
	}
}

// shareGraph is share for a graph, which it does only once. The nil graph has the number 0.
func (s *shared) shareGraph(g *graphdata.Graph) int {
	s.mu.Lock()
	number, isShared := s.graphs[g]
	s.mu.Unlock()
	if isShared || g == nil {
		return number
	}
	number = share(s, g.Parts())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.graphs[g] = number
	return number
}

func (t *Team) receivedGraph(number int) (*graphdata.Graph, error) {
	if number == 0 {
		return nil, nil
	}
	return received(t, number, func(parts *graphdata.Parts) *graphdata.Graph { return parts.Join(t.current().run) })
}
