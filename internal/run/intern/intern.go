// Package intern gives each distinct name one shared entry, from many goroutines at once.
package intern

import (
	"strings"
	"sync"
	"sync/atomic"
)

const (
	slots  = 1024
	probes = 4
)

// Entry is a name, its number in order of arrival, and what was derived from it.
type Entry[T any] struct {
	Name  string
	ID    int
	Value T
}

// Table interns names. The zero value is empty and derives nothing.
type Table[T any] struct {
	// Derive computes an entry's value, once for each name.
	Derive func(name string) T

	// A trace repeats a few names millions of times, so the first arrivals
	// are found here without a lock or a full hash.
	front   [slots]atomic.Pointer[Entry[T]]
	mu      sync.RWMutex
	byName  map[string]*Entry[T]
	entries []*Entry[T]
}

// Get returns the entry of name. It keeps no reference to name's bytes.
func (t *Table[T]) Get(name string) *Entry[T] {
	slot := sample(name)
	for i := range uint32(probes) {
		place := &t.front[(slot+i)%slots]
		e := place.Load()
		if e == nil {
			e = t.lookup(name)
			place.CompareAndSwap(nil, e)
			return e
		}
		if e.Name == name {
			return e
		}
	}
	return t.lookup(name)
}

// Entries returns all entries, indexed by ID.
func (t *Table[T]) Entries() []*Entry[T] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.entries
}

func (t *Table[T]) lookup(name string) *Entry[T] {
	t.mu.RLock()
	e := t.byName[name]
	t.mu.RUnlock()
	if e != nil {
		return e
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if e = t.byName[name]; e != nil {
		return e
	}
	if t.byName == nil {
		t.byName = map[string]*Entry[T]{}
	}
	e = &Entry[T]{Name: strings.Clone(name), ID: len(t.entries)}
	if t.Derive != nil {
		e.Value = t.Derive(e.Name)
	}
	t.byName[e.Name] = e
	t.entries = append(t.entries, e)
	return e
}

func sample(name string) uint32 {
	n := len(name)
	if n == 0 {
		return 0
	}
	mixed := uint32(n) | uint32(name[n-1])<<8 | uint32(name[n/2])<<16 | uint32(name[n*3/4])<<24
	return mixed * 0x9E3779B1 >> 22
}
