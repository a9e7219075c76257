package spool

import (
	"fmt"
	"sync/atomic"
)

// Fetch returns some pages of another process from an index on, as Pack gave them there. It returns at least the first.
type Fetch func(first, count int) ([][]byte, error)

// Pages is a list of pages that another process can fetch.
type Pages []*Page

// Pack returns up to so many pages from an index on, in the form in which files have them.
func (pages Pages) Pack(first, count int) (packed [][]byte, err error) {
	for _, p := range pages[first:min(first+count, len(pages))] {
		data, err := p.pack()
		if err != nil {
			return nil, err
		}
		packed = append(packed, data)
	}
	return packed, nil
}

func (p *Page) pack() ([]byte, error) {
	p.mu.Lock()
	at, isStored := extent{p.offset, int(p.stored)}, p.stored > 0 && !p.changed
	p.mu.Unlock()
	if isStored {
		packed := make([]byte, at.stored)
		_, err := p.origin.file.file.ReadAt(packed, at.offset)
		return packed, err
	}
	return p.origin.encode(new([]byte), p.Bytes()), nil
}

// remote is the pages that another process has. Each is fetched once, and then kept in a file here.
type remote struct {
	pages Pages
	fetch Fetch
	// next is the index after the last fetch.
	next atomic.Int64
}

// read fills data with a page, whose lock the caller holds.
func (r *remote) read(p *Page, data []byte) error {
	// A pass that goes through the pages in order gets several for each round trip.
	const ahead = 16
	first, count := int(p.offset), 1
	if first > 0 && r.next.Load() == p.offset {
		count = ahead
	}
	packed, err := r.fetch(first, count)
	if err != nil {
		return err
	}
	r.next.Store(int64(first + len(packed)))
	p.keep(packed[0])
	for i, later := range r.pages[first+1:][:len(packed)-1] {
		if later.mu.TryLock() { // otherwise someone is fetching it already
			later.keep(packed[i+1])
			later.mu.Unlock()
		}
	}
	return p.origin.decode(data, packed[0])
}

// keep stores a page that was fetched. If the disk does not take it, it is fetched again when needed.
func (p *Page) keep(packed []byte) {
	if p.stored > 0 {
		return
	}
	if at, err := p.origin.file.writePacked(packed); err == nil {
		p.offset, p.stored = at.offset, int32(at.stored)
	}
}

// Remote returns pages of some sizes that another process has.
func (c *Cache) Remote(sizes []int32, fetch Fetch) Pages {
	from := &origin{cache: c, file: c.events.file, remote: &remote{fetch: fetch}}
	for i, size := range sizes {
		from.remote.pages = append(from.remote.pages, &Page{origin: from, offset: int64(i), size: size})
	}
	return from.remote.pages
}

// Shared is a Column of any type, which a process can send to another by its number.
type Shared interface {
	// Share returns the column's pages, and has the column sent as a number from then on.
	Share(number int) Pages
	// Number returns that number, or 0 before Share.
	Number() int
	// Attach makes a column that has been received readable.
	Attach(cache *Cache, fetch Fetch)
}

// Share is as in Shared.
func (c *Column[T]) Share(number int) (pages Pages) {
	c.number = number
	for i := range c.pages {
		pages = append(pages, &c.pages[i])
	}
	return pages
}

// Number is as in Shared.
func (c *Column[T]) Number() int { return c.number }

// Attach is as in Shared.
func (c *Column[T]) Attach(cache *Cache, fetch Fetch) {
	c.begin(cache, c.length)
	c.origin.remote = &remote{pages: c.Share(c.number), fetch: fetch}
	for i := range c.pages {
		c.pages[i].offset = int64(i)
	}
}

// GobEncode returns the column's number and length.
func (c *Column[T]) GobEncode() ([]byte, error) { return fmt.Append(nil, c.number, c.length), nil }

// GobDecode reads what GobEncode returned.
func (c *Column[T]) GobDecode(data []byte) error {
	_, err := fmt.Sscan(string(data), &c.number, &c.length)
	return err
}
