// Package tracetest gives tests their traces: written as text, or random and with a known answer.
package tracetest

import (
	"context"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

// T is a test, of package testing or rapid.
type T interface {
	Helper()
	Fatal(...any)
}

// Must returns a value, and panics on an error that no test expects.
func Must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// Read reads a trace or graph in a text format.
func Read(t T, text string, options ...ingest.Option) *trace.Trace {
	t.Helper()
	read, err := ingest.Read(context.Background(), strings.NewReader(text), "test", options...)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// Graph reads and matches a trace or graph in a text format.
func Graph(t T, text string, options ...graph.Option) *graph.Graph {
	t.Helper()
	return Must(graph.Build(context.Background(), Read(t, text), options...))
}

// Open reads and matches a file or folder.
func Open(t T, path string, options ...graph.Option) *graph.Graph {
	t.Helper()
	read, err := ingest.Open(context.Background(), path)
	if err != nil {
		t.Fatal(err)
	}
	return Must(graph.Build(context.Background(), read, options...))
}

// Build returns the trace of each rank's events.
func Build(selection trace.Selection, ranks [][]trace.Event, comms ...trace.Comm) (*trace.Trace, error) {
	b := selection.NewBuilder()
	for _, c := range comms {
		if err := b.DefineComm(c); err != nil {
			return nil, err
		}
	}
	for rank, events := range ranks {
		for _, e := range events {
			if err := b.Rank(rank).Append(e); err != nil {
				return nil, err
			}
		}
	}
	return b.Finish()
}
