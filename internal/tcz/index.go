package tcz

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// headSize is the signature, the version, and the index's size and checksum.
const headSize = len(Signature) + 1 + 4 + 4

// index is what all ranks share, and where each one's pieces are.
type index struct {
	version  byte
	manifest []byte
	names    []string // of functions, communicators, sites, arguments and entries, sorted
	// worldSize is what peers are counted modulo.
	worldSize int
	ranks     []rankEntry
	clock     *clock // nil if the archive has no times
	shelves   [shelves]shelf
}

type rankEntry struct {
	number, events int
	// summary and firstBlock are the numbers of its pieces.
	summary, firstBlock        int
	firstSamples, samplePieces int
}

func (r rankEntry) blocks() int { return (r.events + blockEvents - 1) / blockEvents }

func (x *index) encode() writer {
	var w writer
	w.bytes(x.manifest)
	w.counts(len(x.names))
	for _, name := range x.names {
		w.bytes([]byte(name))
	}
	w.counts(x.worldSize, len(x.ranks))
	next := 0
	for _, r := range x.ranks {
		w.counts(r.number-next, r.events)
		next = r.number + 1
	}
	x.clock.encode(&w)
	for _, s := range x.shelves[:shelfSamples] {
		s.encode(&w)
	}
	if samples := x.shelves[shelfSamples]; len(samples) > 0 {
		for _, r := range x.ranks {
			w.counts(r.samplePieces)
		}
		samples.encode(&w)
	}
	return w
}

func (s shelf) encode(w *writer) {
	for _, p := range s {
		w.counts(p.pieces, 2*p.size+bit(p.compressed), int(p.checksum))
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// seal returns the start of a file: its head and its index.
func seal(plain []byte, version byte, z squeezer) ([]byte, error) {
	if len(plain) > maxPage {
		return nil, fmt.Errorf("the names and communicators take %d bytes, and an archive's limit is %d", len(plain), maxPage)
	}
	packed := z.squeeze(plain)
	head := binary.LittleEndian.AppendUint32(append([]byte(Signature), version), uint32(len(packed)))
	return append(binary.LittleEndian.AppendUint32(head, crc32.ChecksumIEEE(packed)^versionMark(version)), packed...), nil
}

// versionMark is mixed into the index's checksum, so that a changed version byte shows. Versions 1 and 2 have none.
func versionMark(version byte) uint32 {
	if version < 3 {
		return 0
	}
	return uint32(version)
}

// indexPage checks a file's head, and returns the page that this announces, and the version.
func indexPage(file io.ReaderAt, size int64) (*page, byte, error) {
	head := make([]byte, max(0, min(size, int64(headSize))))
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, size), head); err != nil {
		return nil, 0, fmt.Errorf("byte 0: %w", err)
	}
	rest, signed := strings.CutPrefix(string(head), Signature)
	switch {
	case !signed && !strings.HasPrefix(Signature, rest):
		return nil, 0, damaged(0, "it lacks the signature, as after a transfer in text mode")
	case signed && rest != "" && rest[0] > lastVersion:
		return nil, 0, inputerr.AtByte(len(Signature), "%w, %d, and this tracecomp reads up to %d", ErrVersion, rest[0], lastVersion)
	case len(head) < headSize:
		return nil, 0, damaged(size, "it is cut off")
	case rest[0] == 0:
		return nil, 0, damaged(int64(len(Signature)), "there is no version %d", rest[0])
	}
	packed := int64(binary.LittleEndian.Uint32(head[headSize-8:]))
	if packed > size-int64(headSize) {
		return nil, 0, damaged(size, "it is cut off in its index")
	}
	checksum := binary.LittleEndian.Uint32(head[headSize-4:]) ^ versionMark(rest[0])
	return &page{offset: int64(headSize), size: int(packed), compressed: true, checksum: checksum}, rest[0], nil
}

func readIndex(file io.ReaderAt, size int64) (*index, error) {
	p, version, err := indexPage(file, size)
	if err != nil {
		return nil, err
	}
	data, err := p.content(file)
	if err != nil {
		return nil, err
	}
	c := &cursor{data: data}
	x, end := decodeIndex(c, p.offset+int64(p.size))
	x.version = version
	switch {
	case !c.done():
		return nil, damaged(p.offset, "its index makes no sense")
	case end > size:
		return nil, damaged(size, "it is cut off, and should have %d bytes", end)
	case end < size:
		return nil, damaged(end, "%d bytes follow its end", size-end)
	}
	return x, nil
}

// decodeIndex also returns where the pages end, if they start at offset.
func decodeIndex(c *cursor, offset int64) (*index, int64) {
	const maxRankEvents = 1 << 40
	x := &index{manifest: c.bytes()}
	for n := c.length(); n > 0 && !c.damaged; n-- {
		name := string(c.bytes())
		if len(x.names) > 0 && name <= x.names[len(x.names)-1] {
			c.fail()
		}
		x.names = append(x.names, name)
	}
	x.worldSize = c.atMost(trace.MaxRanks)
	next, blocks := 0, 0
	for n := c.length(); n > 0 && !c.damaged; n-- {
		r := rankEntry{number: next + c.atMost(x.worldSize-1-next), events: c.atMost(maxRankEvents), summary: len(x.ranks), firstBlock: blocks}
		x.ranks, next, blocks = append(x.ranks, r), r.number+1, blocks+r.blocks()
	}
	x.clock = decodeClock(c)
	for i, pieces := range []int{len(x.ranks), blocks, blocks * bit(x.clock != nil)} {
		x.shelves[i] = decodeShelf(c, pieces, &offset)
	}
	if len(c.data) > 0 {
		pieces := 0
		for i := range x.ranks {
			x.ranks[i].firstSamples, x.ranks[i].samplePieces = pieces, c.atMost(math.MaxInt32)
			pieces += x.ranks[i].samplePieces
		}
		if x.shelves[shelfSamples] = decodeShelf(c, pieces, &offset); pieces == 0 {
			c.fail()
		}
	}
	return x, offset
}

// decodeShelf moves the offset past the shelf's pages.
func decodeShelf(c *cursor, pieces int, offset *int64) (s shelf) {
	for first := 0; first < pieces && !c.damaged; {
		p := &page{first: first, pieces: c.atMost(min(pieces-first, pageSize)), offset: *offset}
		sizeAndForm := c.atMost(2*maxPage + 1)
		p.size, p.compressed, p.checksum = sizeAndForm/2, sizeAndForm%2 == 1, uint32(c.atMost(math.MaxUint32))
		if p.pieces == 0 || p.size == 0 {
			c.fail()
		}
		s, first, *offset = append(s, p), first+p.pieces, *offset+int64(p.size)
	}
	return s
}
