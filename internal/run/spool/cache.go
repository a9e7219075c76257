package spool

import (
	"sync"
	"sync/atomic"
)

// Cache decides which pages of a run stay in memory. Once they fill its room, the oldest make way.
// Its methods are safe for concurrent use. With the nil Cache, every page stays.
type Cache struct {
	// events takes the pages that belong to no Column.
	events origin

	mu sync.Mutex
	// given is the room that was asked for, and room that for the run's number of ranks.
	given, room, used int
	queue             []*Page
	err               error

	loads atomic.Int64
}

// NewCache returns a cache with room for so many bytes.
func NewCache(room int) *Cache {
	c := &Cache{given: room, room: room}
	c.events = origin{cache: c, file: New(0)}
	return c
}

// Widen makes room for a page of every column on each of a run's ranks, since passes take them side by side.
func (c *Cache) Widen(ranks int) {
	const ranksInRoom = 64
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.room = max(c.given, c.given/ranksInRoom*ranks)
	}
}

// PieceEvents returns how many events a pass can work on at one time, or 0 if there is no limit.
func (c *Cache) PieceEvents() int {
	// The widest passes touch about 100 bytes an event, and look into the piece before too.
	const bytesForEvent = 256
	if c == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(1, c.room/bytesForEvent)
}

// Loads returns how many pages have been read back, from a file or from another process.
func (c *Cache) Loads() int { return int(c.loads.Load()) }

// Err returns why the disk took no more pages, or nil. Those have stayed in memory.
func (c *Cache) Err() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// admit queues a page that is in memory, and drops others until there is room. The caller holds no page's lock.
func (c *Cache) admit(p *Page) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !p.queued {
		p.queued = true
		c.queue = append(c.queue, p)
		c.used += int(p.size)
	}
	// Without a few pages, each read of two columns would load both.
	const fewestPages = 4
	for c.used > c.room && len(c.queue) > fewestPages {
		oldest := c.queue[0]
		c.queue[0], c.queue = nil, c.queue[1:]
		oldest.queued = false
		c.used -= int(oldest.size)
		c.mu.Unlock()
		err := oldest.drop()
		c.mu.Lock()
		if err != nil {
			c.err = err
		}
	}
}
