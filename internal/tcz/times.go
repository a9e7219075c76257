package tcz

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/tcz/rans"
)

// An event's times are the gap since the last event's end, and its duration. Each is a
// number of the clock's ticks and a remainder, and each of those has its own distributions.
const (
	gap = iota
	duration
	numbersPerEvent = 4

	// magnitudes is the number of classes of a time, two to an octave. Zero stands for none.
	magnitudes      = 128
	firstRemainders = 2 * magnitudes
	// Remainders change little with the magnitude, so several share a distribution.
	remainderShift = 2
	distributions  = firstRemainders + magnitudes>>remainderShift

	// tickShift is the number of binary places of a tick.
	tickShift = 24
	// nanosecond is the tick of a clock that has no coarser one. It leaves no remainder.
	nanosecond = 1 << tickShift
)

// clock is what the times of all ranks are coded with.
type clock struct {
	tick    int64
	weights [distributions][]byte
	tables  [distributions]*rans.Table
}

func (c *clock) encode(w *writer) {
	if c == nil {
		w.counts(0)
		return
	}
	w.counts(int(c.tick))
	for _, weights := range c.weights {
		w.bytes(weights)
	}
}

func decodeClock(in *cursor) *clock {
	c := &clock{tick: int64(in.atMost(math.MaxInt))}
	if c.tick == 0 {
		return nil
	}
	for i := range c.tables {
		c.tables[i] = rans.NewTable(in.bytes())
	}
	return c
}

// span returns the nanoseconds of some ticks. If that overflows, the remainder makes up for it.
func (c *clock) span(ticks int64) int64 { return (ticks*c.tick + nanosecond/2) >> tickShift }

// round is math.Round, but several times faster. Adding a whole half would round up the number just below a half.
func round(x float64) int64 { return int64(x + math.Copysign(0.5-0x1p-54, x)) }

func magnitude(ticks int64) uint8 {
	size := uint64(ticks^ticks>>63) + 2
	length := bits.Len64(size)
	return uint8(2*length - 3 + int(size>>((length-2)&63)&1))
}

// timeKey is a hash of what is likely to decide how long an event takes.
type timeKey uint16

const (
	keyBits  = 10
	slotBits = 12
	// sameTimes is the key of an event that has the times of the one before it.
	sameTimes timeKey = 1 << keyBits
	spread            = 0x9E3779B1
)

func keyOf(shape int32, flags int, bytes int64) timeKey {
	if flags&flagSameTimes != 0 {
		return sameTimes
	}
	return timeKey((uint32(shape)<<6 + uint32(bits.Len64(uint64(bytes))) + 1) * spread >> (32 - keyBits))
}

// predictor chooses a time's distribution by its magnitude when the same three
// events last came in a row, or else when the last of them last came.
type predictor struct {
	history uint32
	bySlot  [1 << slotBits][2]uint8
	byKey   [1 << keyBits][2]uint8
}

// advance moves on to an event, and returns where its magnitudes are expected and are to be noted.
func (p *predictor) advance(key timeKey) (slot, alone *[2]uint8) {
	p.history = (p.history<<keyBits | uint32(key)) % (1 << (3 * keyBits))
	slot, alone = &p.bySlot[p.history*spread>>(32-slotBits)], &p.byKey[key%(1<<keyBits)]
	if slot[gap] == 0 {
		*slot = *alone
	}
	return slot, alone
}

// timeNumber is one of the integers that stand for times.
type timeNumber struct {
	distribution int
	value        int64
}

// eachNumber visits the integers that stand for a block's times, those of a batch of events at a time.
func (c *clock) eachNumber(b *block, file *spool.File, visit func([]timeNumber)) error {
	keys, err := file.Get(b.keys)
	if err != nil {
		return err
	}
	var (
		p                 predictor
		lastEnd           int64
		starts, durations column.Run
	)
	table, numbers := &store.Of(b.rank).Events, make([]timeNumber, 0, numbersPerEvent*min(batchEvents, len(keys)/2))
	for first := b.from; first < b.end(); first, numbers = first+batchEvents, numbers[:0] {
		table.Read(store.FieldDuration, first, b.end(), &durations)
		for i, start := range table.Read(store.FieldStart, first, b.end(), &starts) {
			key := timeKey(binary.LittleEndian.Uint16(keys[2*(first-b.from+i):]))
			if key == sameTimes {
				continue
			}
			slot, alone := p.advance(key)
			for part, t := range [...]int64{gap: start - lastEnd, duration: durations[i]} {
				ticks := t
				if c.tick != nanosecond {
					ticks = round(float64(t) * nanosecond / float64(c.tick))
				}
				numbers = append(numbers, timeNumber{part*magnitudes + int(slot[part]), ticks})
				if slot[part] = magnitude(ticks); c.tick != nanosecond {
					numbers = append(numbers, timeNumber{firstRemainders + int(slot[part]>>remainderShift), t - c.span(ticks)})
				}
			}
			*alone, lastEnd = *slot, start+durations[i]
		}
		visit(numbers)
	}
	return nil
}

// timeReader is the inverse of eachNumber.
type timeReader struct {
	*clock
	predictor
	decoder    rans.Decoder
	state      rans.State
	start, end time.Duration
}

func (r *timeReader) reset(c *clock, stream []byte) {
	*r = timeReader{clock: c}
	r.decoder, r.state = rans.NewDecoder(stream)
}

func (r *timeReader) done() bool { return r.decoder.Done(r.state) }

// read moves on to the times of an event that has its own. The two are spelled out, as a loop is slower.
func (r *timeReader) read(key timeKey) {
	slot, alone := r.advance(key)
	var remainder int64
	t, state := r.decoder.Get(r.tables[gap*magnitudes+int(slot[gap]%magnitudes)], r.state)
	if slot[gap] = magnitude(t); r.tick != nanosecond {
		remainder, state = r.decoder.Get(r.tables[firstRemainders+int(slot[gap]%magnitudes>>remainderShift)], state)
		t = r.span(t) + remainder
	}
	r.start = r.end + time.Duration(t)
	t, state = r.decoder.Get(r.tables[duration*magnitudes+int(slot[duration]%magnitudes)], state)
	if slot[duration] = magnitude(t); r.tick != nanosecond {
		remainder, state = r.decoder.Get(r.tables[firstRemainders+int(slot[duration]%magnitudes>>remainderShift)], state)
		t = r.span(t) + remainder
	}
	r.end, r.state, *alone = r.start+time.Duration(t), state, *slot
}
