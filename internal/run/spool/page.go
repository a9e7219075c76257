package spool

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Page is some bytes that are in memory while they are used. The garbage collector keeps
// them for whoever still points into them, so a Cache may drop a page at any time.
type Page struct {
	// data is nil while the page is not in memory. So is open, unless the page is being written.
	data, open unsafe.Pointer

	mu     sync.Mutex
	origin *origin
	// offset and stored are its extent in the file. Until another process's page is stored here, its offset is its index.
	offset       int64
	stored, size int32
	changed      bool // the file does not have what memory has
	queued       bool // the cache's lock guards this
}

// origin is where some pages come from.
type origin struct {
	cache *Cache
	file  *File
	// stride is the size of an element, if each is stored as its difference from the one before.
	stride int
	// irregular means that the elements hardly repeat.
	irregular atomic.Bool
	// remote is set if another process has the pages.
	remote *remote

	mu     sync.Mutex
	opened []*Page
}

// Lost is the value of the panic if a page cannot be read back. Package pool turns that into an error.
type Lost struct{ Err error }

func (l Lost) Error() string { return l.Err.Error() }
func (l Lost) Unwrap() error { return l.Err }

// Keep returns a page with data, which must not be changed afterwards.
func (c *Cache) Keep(data []byte) *Page {
	p := &Page{data: unsafe.Pointer(unsafe.SliceData(data)), size: int32(len(data)), changed: true}
	if c != nil {
		p.origin = &c.events
		c.admit(p)
	}
	return p
}

// Size returns the number of bytes.
func (p *Page) Size() int32 { return p.size }

// Start returns the page's first byte.
func (p *Page) Start() unsafe.Pointer { return orElse(p, &p.data, (*Page).load) }

// orElse returns a page's pointer, or if that is nil the result of slow.
// The compiler counts the call of a parameter as cheap, and so inlines the callers.
func orElse(p *Page, pointer *unsafe.Pointer, slow func(*Page) unsafe.Pointer) (data unsafe.Pointer) {
	if data = atomic.LoadPointer(pointer); data == nil {
		data = slow(p)
	}
	return
}

// Bytes returns the page's bytes. Do not modify them.
func (p *Page) Bytes() []byte { return unsafe.Slice((*byte)(p.Start()), p.size) }

func (p *Page) load() unsafe.Pointer {
	data := p.bringIn(false)
	p.origin.cache.admit(p)
	return data
}

func (p *Page) loadToWrite() unsafe.Pointer {
	data := p.bringIn(true)
	p.origin.mu.Lock()
	defer p.origin.mu.Unlock()
	p.origin.opened = append(p.origin.opened, p)
	return data
}

// bringIn returns the page's memory. If that is to be written, it stays until close.
func (p *Page) bringIn(toWrite bool) unsafe.Pointer {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.data == nil {
		data, err := p.read()
		if err != nil {
			panic(Lost{err})
		}
		atomic.StorePointer(&p.data, unsafe.Pointer(unsafe.SliceData(data)))
	}
	if toWrite {
		p.changed = true
		atomic.StorePointer(&p.open, p.data)
	}
	return p.data
}

// read returns zeros for a page that was never stored.
func (p *Page) read() (data []byte, err error) {
	from, data := p.origin, make([]byte, p.size)
	switch {
	case p.stored > 0:
		err = from.read(data, extent{p.offset, int(p.stored)})
	case from.remote != nil:
		err = from.remote.read(p, data)
	default:
		return data, nil
	}
	from.cache.loads.Add(1)
	return data, err
}

// close ends the writing.
func (p *Page) close() {
	if atomic.SwapPointer(&p.open, nil) != nil {
		p.origin.cache.admit(p)
	}
}

// drop frees the page's memory, unless it is being written or the disk does not take it.
func (p *Page) drop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if atomic.LoadPointer(&p.open) != nil || p.data == nil {
		return nil
	}
	if p.changed {
		at, err := p.origin.write(unsafe.Slice((*byte)(p.data), p.size))
		if err != nil {
			return err
		}
		p.offset, p.stored, p.changed = at.offset, int32(at.stored), false
	}
	atomic.StorePointer(&p.data, nil)
	return nil
}
