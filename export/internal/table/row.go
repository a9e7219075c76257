package table

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// Row turns the nodes and edges of one table into text. It remembers the text of what recurs, so each goroutine keeps its own.
type Row struct {
	// Syntax may be nil if no attribute is added.
	Syntax *Syntax
	// Text is what has been added so far.
	Text []byte
	// Edges is the result of EdgesInto.
	Edges []compress.Edge

	names     [1 << nameCacheBits]cachedName
	calls     callCache
	lastEdges [graph.CollectiveEdge + 1]struct { // by kind
		messages int
		bytes    int64
		text     []byte
	}
	described described
	facts     graphdata.Facts

	// Buffers that are kept between rows, so that a row costs no allocation.
	peers       []int
	label       []byte
	vertexEdges []graph.Edge
}

// room is more than a literal, a number and the end of an attribute take.
type room [2 * 256]byte

// room returns the spare bytes after the text.
func (r *Row) room() *room {
	if cap(r.Text)-len(r.Text) < len(room{}) {
		r.grow()
	}
	return (*room)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.Text)), len(r.Text)))
}

//go:noinline
func (r *Row) grow() { r.Text = slices.Grow(r.Text, len(r.Text)+len(room{})) }

// The places in a room are bytes, which saves checking them.

func (m *room) literal(l *Literal) uint8 {
	*(*[literalRoom]byte)(m[:]) = l.bytes
	return l.length
}

func (m *room) number(at uint8, n int64) uint8 {
	if uint64(n) >= decimal.WordLimit {
		return at + uint8(len(strconv.AppendInt(m[at:at], n, 10)))
	}
	word, length := decimal.WordOf(uint32(n))
	binary.LittleEndian.PutUint64(m[at:], word)
	return at + length
}

func (r *Row) take(bytes uint8) { r.Text = r.Text[:len(r.Text)+int(bytes)] }

// Add appends plain text.
func (r *Row) Add(text string) { r.Text = append(r.Text, text...) }

// AddNumber appends a literal and a number.
func (r *Row) AddNumber(before *Literal, n int) {
	m := r.room()
	r.take(m.number(m.literal(before), int64(n)))
}

func (r *Row) open(a Attribute) { r.take(r.room().literal(&r.Syntax.before[a])) }

func (r *Row) close(a Attribute) {
	binary.LittleEndian.PutUint64(r.room()[:], r.Syntax.after[a].word)
	r.take(uint8(r.Syntax.after[a].length))
}

func (r *Row) addInt(a Attribute, n int64) {
	m, after := r.room(), &r.Syntax.after[a]
	at := m.number(m.literal(&r.Syntax.before[a]), n)
	binary.LittleEndian.PutUint64(m[at:], after.word)
	r.take(at + uint8(after.length))
}

func (r *Row) addBool(a Attribute, b bool) {
	r.open(a)
	r.Text = strconv.AppendBool(r.Text, b)
	r.close(a)
}

// addWallTime takes the arguments of store.Seconds. It leaves out NaN, which stands for an unknown time.
func (r *Row) addWallTime(nanoseconds, bits int64) {
	switch seconds := math.Float64frombits(uint64(bits)); {
	case math.IsNaN(seconds):
		return
	case bits == 0:
		r.open(WallTime)
		r.Text = decimal.AppendShortSeconds(r.Text, time.Duration(nanoseconds))
	default:
		r.open(WallTime)
		r.Text = decimal.AppendFloat(r.Text, seconds)
	}
	r.close(WallTime)
}

func (r *Row) addText(a Attribute, text string) {
	r.open(a)
	start := len(r.Text)
	r.Text = r.Syntax.escape(r.Text, text)
	r.closeString(a, start)
}

// AddLabel is for a table whose nodes have no label among their attributes.
func (r *Row) AddLabel(text string) { r.addText(Label, text) }

func (r *Row) closeString(a Attribute, start int) {
	if len(r.Text)-start > LongString && r.Syntax.Split != nil {
		r.Text = r.Syntax.Split(r.Text, start)
	}
	r.close(a)
}

// addList joins ranks or vertex numbers with underscores.
func (r *Row) addList(a Attribute, numbers []int) {
	r.open(a)
	start := len(r.Text)
	for i := 0; i < len(numbers); {
		n := numbers[i]
		if i++; uint(n) >= decimal.WordLimit {
			r.Text = append(appendPeer(r.Text, n), '_')
			continue
		}
		// While the numbers count up, mostly just the last digit changes.
		m, at := r.room(), uint8(0)
		word, length := decimal.WordOf(uint32(n))
		for shift := 8 * (length - 1) & 63; ; i, n, word = i+1, n+1, word+1<<shift {
			binary.LittleEndian.PutUint64(m[at:], word)
			m[at+length] = '_'
			if at += length + 1; i == len(numbers) || numbers[i] != n+1 || byte(word>>shift) == '9' {
				break
			}
		}
		r.take(at)
	}
	r.Text = r.Text[:max(start, len(r.Text)-1)]
	r.closeString(a, start)
}

func appendPeer(dst []byte, peer int) []byte {
	switch peer {
	case trace.AnyPeer:
		return append(dst, "any"...)
	case trace.NullPeer:
		return append(dst, "null"...)
	}
	return decimal.AppendInt(dst, int64(peer))
}

const nameCacheBits = 8

// cachedName keeps its name alive, so no other can come to have that address.
type cachedName struct {
	name      string
	attribute Attribute
	text      []byte
}

// addName is addText for a text that many nodes share.
func (r *Row) addName(a Attribute, name string) {
	address := unsafe.StringData(name)
	cached := &r.names[(uint64(uintptr(unsafe.Pointer(address)))+uint64(a))*0x9e3779b97f4a7c15>>(64-nameCacheBits)]
	if unsafe.StringData(cached.name) == address && len(cached.name) == len(name) && cached.attribute == a {
		r.Text = append(r.Text, cached.text...)
		return
	}
	start := len(r.Text)
	r.addText(a, name)
	*cached = cachedName{name, a, append(cached.text[:0], r.Text[start:]...)}
}
