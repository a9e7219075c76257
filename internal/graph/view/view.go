// Package view presents a graph in columns as iterators, and as a read-only dominikbraun/graph.
package view

import (
	"errors"
	"fmt"

	dgraph "github.com/dominikbraun/graph"
)

var errReadOnly = fmt.Errorf("the view is read-only; change a Clone of it: %w", errors.ErrUnsupported)

// Source is a directed graph whose vertices are numbered from 0.
type Source[T any] struct {
	Len       int
	Vertex    func(id int) T
	ID        func(T) int
	Label     func(T) string
	EdgesInto func(id int) []dgraph.Edge[int] // at most one from each vertex
}

// New returns the view.
func New[T any](s Source[T]) dgraph.Graph[int, T] {
	return dgraph.NewWithStore(s.ID, store[T]{s}, dgraph.Directed())
}

type store[T any] struct{ source Source[T] }

func (s store[T]) has(id int) bool { return id >= 0 && id < s.source.Len }

func (s store[T]) Vertex(id int) (T, dgraph.VertexProperties, error) {
	if !s.has(id) {
		return *new(T), dgraph.VertexProperties{}, dgraph.ErrVertexNotFound
	}
	v := s.source.Vertex(id)
	return v, dgraph.VertexProperties{Attributes: map[string]string{"label": s.source.Label(v)}}, nil
}

func (s store[T]) ListVertices() ([]int, error) {
	ids := make([]int, s.source.Len)
	for id := range ids {
		ids[id] = id
	}
	return ids, nil
}

func (s store[T]) VertexCount() (int, error) { return s.source.Len, nil }

func (s store[T]) Edge(from, to int) (dgraph.Edge[int], error) {
	if s.has(to) {
		for _, e := range s.source.EdgesInto(to) {
			if e.Source == from {
				return e, nil
			}
		}
	}
	return dgraph.Edge[int]{}, dgraph.ErrEdgeNotFound
}

func (s store[T]) ListEdges() ([]dgraph.Edge[int], error) {
	var edges []dgraph.Edge[int]
	for id := range s.source.Len {
		edges = append(edges, s.source.EdgesInto(id)...)
	}
	return edges, nil
}

func (store[T]) AddVertex(int, T, dgraph.VertexProperties) error { return errReadOnly }
func (store[T]) RemoveVertex(int) error                          { return errReadOnly }
func (store[T]) AddEdge(int, int, dgraph.Edge[int]) error        { return errReadOnly }
func (store[T]) UpdateEdge(int, int, dgraph.Edge[int]) error     { return errReadOnly }
func (store[T]) RemoveEdge(int, int) error                       { return errReadOnly }

// Edge returns an edge that carries data, with its kind as an attribute.
func Edge(from, to int, kind fmt.Stringer, data any) dgraph.Edge[int] {
	return dgraph.Edge[int]{Source: from, Target: to, Properties: dgraph.EdgeProperties{
		Attributes: map[string]string{"kind": kind.String()}, Weight: 1, Data: data,
	}}
}
