package tcz

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"sort"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

const (
	// pageSize is where a page stops taking further pieces.
	pageSize = 256 << 10
	// maxPage is the limit on an unpacked page, the index included.
	maxPage    = 256 << 20
	zstdWindow = 4 << 20
)

// The shelves, in the order of the file. Each is a list of pieces, stored in pages.
const (
	shelfSummaries  = iota // one for each rank
	shelfStructures        // one for each block
	shelfTimes             // one for each block, if the archive has times
	shelfSamples           // any number for each rank
	shelves
)

// page is some pieces that are stored together, so that small ranks compress as one.
type page struct {
	first, pieces int
	offset        int64
	size          int
	compressed    bool
	checksum      uint32

	mu     sync.Mutex
	loaded [][]byte
	wanted int // the pieces that are still to be taken
}

// shelf is the pages of one list of pieces.
type shelf []*page

var encoders = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), // these options are valid
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(zstdWindow))
	return encoder
}}

// squeezer compresses with as many encoders at a time as it holds.
type squeezer chan *zstd.Encoder

// newSqueezer returns one for about so many bytes, which must be released.
func newSqueezer(ctx context.Context, size int) squeezer {
	// An encoder's tables take more memory than this, so fewer bytes do not pay for another.
	const bytesForEncoder = 32 << 20
	s := make(squeezer, min(pool.Jobs(ctx), 1+size/bytesForEncoder))
	for range cap(s) {
		s <- encoders.Get().(*zstd.Encoder)
	}
	return s
}

func (s squeezer) squeeze(data []byte) []byte {
	encoder := <-s
	defer func() { s <- encoder }()
	return encoder.EncodeAll(data, nil)
}

func (s squeezer) release() {
	for range cap(s) {
		encoders.Put(<-s)
	}
}

// paginate returns the pages for pieces of some lengths.
func paginate(lengths []int) (pages shelf) {
	for first := 0; first < len(lengths); {
		p := &page{first: first}
		var length writer
		for size := 0; first < len(lengths) && size < pageSize; first++ {
			length = length[:0]
			length.counts(lengths[first])
			size += len(length) + lengths[first]
		}
		p.pieces = first - p.first
		pages = append(pages, p)
	}
	return pages
}

// fill returns the bytes of some consecutive pages, given their pieces. Without a squeezer they stay plain.
func (s shelf) fill(ctx context.Context, file *spool.File, pieces []spool.Blob, z squeezer) ([]spool.Blob, error) {
	contents := make([]spool.Blob, len(s))
	return contents, pool.Each(ctx, len(s), func(i int) error {
		p := s[i]
		var content writer
		for _, piece := range pieces[p.first-s[0].first:][:p.pieces] {
			data, err := file.Get(piece)
			if err != nil {
				return err
			}
			content.bytes(data)
		}
		if z != nil {
			if smaller := z.squeeze(content); len(smaller) < len(content) {
				content, p.compressed = smaller, true
			}
		}
		p.size, p.checksum, contents[i] = len(content), crc32.ChecksumIEEE(content), file.Put(content)
		return nil
	})
}

func damaged(offset int64, format string, arguments ...any) error {
	return inputerr.AtByte(offset, "%w: %s", ErrDamaged, fmt.Sprintf(format, arguments...))
}

// stored returns the page's bytes as the file has them.
func (p *page) stored(file io.ReaderAt) ([]byte, error) {
	data := make([]byte, p.size)
	if _, err := io.ReadFull(io.NewSectionReader(file, p.offset, int64(p.size)), data); err != nil {
		return nil, inputerr.AtByte(p.offset, "%w", err)
	}
	if crc32.ChecksumIEEE(data) != p.checksum {
		return nil, damaged(p.offset, "the %d bytes from here do not match their checksum", p.size)
	}
	return data, nil
}

func (p *page) content(file io.ReaderAt) ([]byte, error) {
	data, err := p.stored(file)
	if err != nil || !p.compressed {
		return data, err
	}
	// As a stream, it takes the memory that it turns out to need and not what it claims to.
	decoder, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	if err == nil {
		defer decoder.Close()
		data, err = io.ReadAll(io.LimitReader(decoder, maxPage+1))
	}
	if err == nil && len(data) > maxPage {
		err = fmt.Errorf("it unpacks to more than the limit of %d bytes", maxPage)
	}
	if err != nil {
		return nil, damaged(p.offset, "%v", err)
	}
	return data, nil
}

func (s shelf) pageOf(piece int) *page {
	return s[sort.Search(len(s), func(i int) bool { return s[i].first+s[i].pieces > piece })]
}

// want announces a call of take, so that a page is read once and kept no longer than needed.
func (s shelf) want(piece int) { s.pageOf(piece).wanted++ }

// take returns a piece. It is safe for concurrent use.
func (s shelf) take(file io.ReaderAt, piece int) ([]byte, error) {
	p := s.pageOf(piece)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.loaded == nil {
		data, err := p.content(file)
		if err != nil {
			return nil, err
		}
		c := cursor{data: data}
		var pieces [][]byte
		for len(c.data) > 0 && len(pieces) < p.pieces {
			pieces = append(pieces, c.bytes())
		}
		if !c.done() || len(pieces) != p.pieces {
			return nil, damaged(p.offset, "the page does not hold the %d pieces that the index says", p.pieces)
		}
		p.loaded = pieces
	}
	data := p.loaded[piece-p.first]
	if p.wanted--; p.wanted <= 0 {
		p.loaded = nil
	}
	return data, nil
}
