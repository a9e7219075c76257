package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headSize = 16 << 10

	// MaxExpansion is how many times its own size a compressed input may unpack to.
	MaxExpansion = 2000
	// freeExpansion bytes may come from any input, however small.
	freeExpansion = 64 << 20
	maxZstdWindow = 1 << 28
)

// Text reads a file or stream, unpacked if it is gzip or zstd, and as UTF-8
// without a byte order mark. Other bytes pass unchanged. A compressed input
// that is cut off ends with io.ErrUnexpectedEOF.
type Text struct {
	io.Reader
	// Head is the start of the text, which Read still returns.
	Head []byte
	// Size is the size of the file on disk, or zero for a stream.
	Size int64
	// Plain is the file itself, if its bytes are the text as they stand.
	Plain *os.File

	raw     *countingReader
	closers []func()
}

// OpenText opens a file. The caller must Close the result.
func OpenText(path string) (*Text, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, Describe(path, err)
	}
	t, err := NewText(path, f)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	t.closers = append(t.closers, func() { _ = f.Close() })
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		t.Size = info.Size()
		start := make([]byte, min(len(t.Head), 16))
		if _, err := f.ReadAt(start, 0); err == nil && len(start) > 0 && bytes.HasPrefix(t.Head, start) {
			t.Plain = f
		}
	}
	return t, nil
}

// NewText reads from a stream, which name stands for in errors.
func NewText(name string, r io.Reader) (*Text, error) {
	t := &Text{raw: &countingReader{Reader: r}}
	unpacked, err := t.unpack(bufio.NewReader(t.raw))
	if err != nil {
		return nil, Describe(name, err)
	}
	text := transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop))
	var head bytes.Buffer
	// The transformer repeats its error, so a cut shows when reading gets there.
	_, err = io.CopyN(&head, text, headSize)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Close()
		return nil, Describe(name, err)
	}
	t.Head, t.Reader = head.Bytes(), io.MultiReader(bytes.NewReader(head.Bytes()), text)
	return t, nil
}

// Fastest returns the quickest reader of the whole text, in place of Read.
func (t *Text) Fastest() io.Reader {
	if t.Plain == nil {
		return t.Reader
	}
	t.raw.Reader = io.NewSectionReader(t.Plain, 0, math.MaxInt64)
	t.raw.n.Store(0)
	return t.raw
}

// Consumed returns how many bytes of the file or stream have been read.
func (t *Text) Consumed() int64 { return t.raw.n.Load() }

// Close releases the file and the decompressor.
func (t *Text) Close() {
	for _, release := range t.closers {
		release()
	}
	t.closers = nil
}

func (t *Text) unpack(r *bufio.Reader) (io.Reader, error) {
	magic, _ := r.Peek(4) // a short or failing input shows on the next read
	switch {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		unpacked, err := gzip.NewReader(r)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return &boundedReader{failure: err}, nil
		}
		return &boundedReader{Reader: unpacked, packed: t.raw}, err
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}), bytes.HasSuffix(magic, []byte{0x2a, 0x4d, 0x18}):
		unpacked, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		t.closers = append(t.closers, unpacked.Close)
		return &boundedReader{Reader: unpacked, packed: t.raw}, nil
	}
	return r, nil
}

type countingReader struct {
	io.Reader
	n atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n.Add(int64(n))
	return n, err
}

// boundedReader refuses input that unpacks to far more than any trace does.
type boundedReader struct {
	io.Reader
	packed   *countingReader
	unpacked int64
	failure  error
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.failure != nil {
		return 0, b.failure
	}
	n, err := b.Reader.Read(p)
	b.unpacked += int64(n)
	if b.unpacked > max(freeExpansion, MaxExpansion*b.packed.n.Load()) {
		err = fmt.Errorf("it unpacks to over %d times its size, the limit; if it is a trace, unpack it first", MaxExpansion)
	} else if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("compressed data, before byte %d: %w", b.packed.n.Load(), err)
	}
	b.failure = err
	return n, err
}
