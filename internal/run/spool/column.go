package spool

import (
	"iter"
	"sync/atomic"
	"unsafe"
)

const (
	pageShift = 11
	// PageLength is the number of elements in a page of a Column.
	PageLength = 1 << pageShift
)

// Column is an array whose pages are in memory only while they are used. T must hold no pointer.
// Every element is zero at first, and a page costs nothing until it is touched.
//
// It is as safe for concurrent use as a slice. The pages that are written stay in memory until Trim.
type Column[T any] struct {
	pages  []Page
	length int
	origin origin
	number int // by which other processes know it
}

// Trimmer is a Column of any type.
type Trimmer interface{ Trim() }

// NewColumn returns a column of some length. The cache may be nil.
func NewColumn[T any](cache *Cache, length int) *Column[T] {
	c := new(Column[T])
	c.begin(cache, length)
	return c
}

func (c *Column[T]) begin(cache *Cache, length int) {
	size := int(unsafe.Sizeof(*new(T)))
	c.pages, c.length = make([]Page, (length+PageLength-1)/PageLength), length
	c.origin = origin{cache: cache, file: New(0), stride: size}
	// A file of its own frees the disk with the column. But a process may open only so many.
	const fewestPagesInFile = 256
	if cache != nil && len(c.pages) < fewestPagesInFile {
		c.origin.file = cache.events.file
	}
	for i := range c.pages {
		c.pages[i].origin, c.pages[i].size = &c.origin, int32(size*PageLength)
	}
}

// NewFullColumn is NewColumn for one of which every page will be written.
// If they all stay in memory, they lie in one piece, which saves most page faults.
func NewFullColumn[T any](cache *Cache, length int) *Column[T] {
	c := NewColumn[T](cache, length)
	if cache != nil {
		return c
	}
	all := make([][PageLength]T, len(c.pages))
	for i := range all {
		c.pages[i].data = unsafe.Pointer(&all[i])
	}
	adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(all))), len(all)*int(unsafe.Sizeof(all[0]))))
	return c
}

// Len returns the number of elements.
func (c *Column[T]) Len() int { return c.length }

// At returns an element to read. The pointer saves a copy; do not write through it, or keep it past a write.
func (c *Column[T]) At(i int) *T {
	p := &c.pages[i>>pageShift]
	return &(*[PageLength]T)(orElse(p, &p.data, (*Page).load))[i&(PageLength-1)]
}

// Edit returns an element to write, which is valid until Trim.
func (c *Column[T]) Edit(i int) *T {
	p := &c.pages[i>>pageShift]
	return &(*[PageLength]T)(orElse(p, &p.open, (*Page).loadToWrite))[i&(PageLength-1)]
}

// Run returns the elements from first on, to read. It stops before end, or earlier at the end of a page.
func (c *Column[T]) Run(first, end int) []T { return unsafe.Slice(c.At(first), runLength(first, end)) }

// EditRun is Run for writing. The elements are valid until Trim.
func (c *Column[T]) EditRun(first, end int) []T {
	return unsafe.Slice(c.Edit(first), runLength(first, end))
}

func runLength(first, end int) int { return min(end-first, PageLength-first&(PageLength-1)) }

// All yields the elements from first up to but without end, to read, each with its index.
func (c *Column[T]) All(first, end int) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for first < end {
			run := c.Run(first, end)
			for i := range run {
				if !yield(first+i, &run[i]) {
					return
				}
			}
			first += len(run)
		}
	}
}

// Append appends a copy of the elements from first up to but without end.
func (c *Column[T]) Append(to []T, first, end int) []T {
	for first < end {
		run := c.Run(first, end)
		to, first = append(to, run...), first+len(run)
	}
	return to
}

// Put copies values to the elements from first on.
func (c *Column[T]) Put(first int, values []T) {
	for len(values) > 0 {
		n := copy(c.EditRun(first, first+len(values)), values)
		first, values = first+n, values[n:]
	}
}

// Trim lets the cache have the pages that have been written. Nobody may be writing to the column meanwhile.
// It is cheap, so call it often.
func (c *Column[T]) Trim() {
	for _, p := range c.origin.opened {
		p.close()
	}
	c.origin.opened = c.origin.opened[:0]
}

// Free gives up the column's memory and disk at once. It must not be used afterwards.
func (c *Column[T]) Free() {
	for i := range c.pages {
		p := &c.pages[i]
		p.mu.Lock()
		atomic.StorePointer(&p.data, nil)
		p.open = nil
		p.mu.Unlock()
	}
	if cache := c.origin.cache; cache != nil && c.origin.file != cache.events.file {
		c.origin.file.Close()
	}
}

// Filler writes a stretch of a column in order. The pages that it fills need no Trim,
// so goroutines that fill different stretches hold only a few pages each.
type Filler[T any] struct {
	column     *Column[T]
	first, end int // of what it has opened
	rest       []T
}

// Fill returns a filler that starts at an index.
func (c *Column[T]) Fill(first int) *Filler[T] {
	return &Filler[T]{column: c, first: first, end: first}
}

// Add writes the next element.
func (f *Filler[T]) Add(value T) {
	if len(f.rest) == 0 {
		f.turnPage()
	}
	f.rest[0], f.rest = value, f.rest[1:]
}

func (f *Filler[T]) turnPage() {
	if f.end-f.first >= PageLength {
		f.column.pages[f.end>>pageShift-1].close()
	}
	f.rest = f.column.EditRun(f.end, f.column.length)
	f.end += len(f.rest)
}
