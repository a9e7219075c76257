package otf2

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/bits"
	"slices"
	"sort"
	"time"
)

// The kinds of local definition, and of the mapping tables that matter.
const (
	defMapping     = 5
	defClockOffset = 6

	mapRegions  = 3
	mapGroups   = 4
	mapComms    = 6
	mapWindows  = 8
	mapContexts = 10
	mapHandles  = 13
)

var neededMappings = []byte{mapRegions, mapGroups, mapComms, mapWindows, mapContexts, mapHandles}

// mapping translates a location's references into global ones.
type mapping struct {
	dense  []uint32
	sparse map[uint32]uint32
}

func (m *mapping) global(local uint32) uint32 {
	if int64(local) < int64(len(m.dense)) {
		return m.dense[local]
	}
	if global, ok := m.sparse[local]; ok {
		return global
	}
	return local
}

type clockOffset struct {
	at     uint64
	offset int64
}

// localDefinitions are what a location's events must be read with.
type localDefinitions struct {
	mappings [mapHandles + 1]mapping
	offsets  []clockOffset
	// A missing file is legal, and means that nothing is translated.
	missing, cut bool
}

func readLocal(ctx context.Context, a *anchor, location uint64) (*localDefinitions, error) {
	r, err := openRecords(ctx, a.file(location, ".def"), a.definitionChunk, false)
	if errors.Is(err, fs.ErrNotExist) {
		return &localDefinitions{missing: true}, nil
	} else if err != nil {
		return nil, err
	}
	defer r.close()
	l := &localDefinitions{}
	for r.next() {
		switch r.id {
		case defMapping:
			if kind := r.byte(); slices.Contains(neededMappings, kind) {
				l.mappings[kind] = readMapping(&r.fields)
			}
		case defClockOffset:
			o := clockOffset{at: r.fixed(wordSize), offset: int64(r.c64())}
			if n := len(l.offsets); n == 0 || o.at > l.offsets[n-1].at {
				l.offsets = append(l.offsets, o)
			}
		}
	}
	l.cut = r.cut
	return l, r.err
}

func readMapping(f *fields) mapping {
	n := f.count()
	if sparse := f.byte() != 0; sparse {
		m := mapping{sparse: map[uint32]uint32{}}
		for range n {
			local := uint32(f.c64())
			m.sparse[local] = uint32(f.c64())
		}
		return m
	}
	m := mapping{dense: make([]uint32, n)}
	for i := range m.dense {
		m.dense[i] = uint32(f.c64())
	}
	return m
}

// correct moves a timestamp onto the archive's common clock, exactly as the OTF2 library does.
func (l *localDefinitions) correct(ticks uint64) uint64 {
	if len(l.offsets) < 2 {
		return ticks
	}
	i := sort.Search(len(l.offsets)-2, func(i int) bool { return ticks <= l.offsets[i+1].at })
	from, to := l.offsets[i], l.offsets[i+1]
	slope := float64(to.offset-from.offset) / float64(to.at-from.at)
	return ticks + uint64(from.offset) + uint64(int64(math.RoundToEven(slope*float64(int64(ticks-from.at)))))
}

// since returns the time from the archive's start, or zero if it has no clock.
func (d *definitions) since(ticks uint64) time.Duration {
	elapsed := int64(ticks - d.zero)
	if d.ticksPerSecond == uint64(time.Second) {
		return time.Duration(elapsed)
	}
	high, low := bits.Mul64(uint64(max(elapsed, -elapsed)), uint64(time.Second))
	if high >= d.ticksPerSecond {
		return 0
	}
	nanoseconds, _ := bits.Div64(high, low, d.ticksPerSecond)
	if elapsed < 0 {
		return -time.Duration(nanoseconds)
	}
	return time.Duration(nanoseconds)
}

// cache remembers what a location's references stand for.
type cache[T any] struct {
	// recent saves the map's time. Score-P's references are far apart, so they cannot index a list.
	recent  [256]cached[T]
	all     map[uint32]*T
	resolve func(local uint32) *T
}

type cached[T any] struct {
	id    uint32
	value *T
}

func (c *cache[T]) get(id uint32) *T {
	slot := &c.recent[id*0x9E3779B1>>24]
	if slot.id != id || slot.value == nil {
		*slot = cached[T]{id, c.find(id)}
	}
	return slot.value
}

func (c *cache[T]) find(id uint32) *T {
	value := c.all[id]
	if value != nil {
		return value
	}
	if c.all == nil {
		c.all = map[uint32]*T{}
	}
	if value = c.resolve(id); value != nil {
		c.all[id] = value
	}
	return value
}
