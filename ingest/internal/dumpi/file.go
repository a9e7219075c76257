package dumpi

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/tracecomp/tracecomp/internal/inputerr"
)

const (
	magic       = "\xff\xaa\xddDUMPI"
	indexSize   = 64
	footerMagic = 0xF007FEE7
	counted     = 291 // the entries of each list of the footer; the last is a total

	// maxTrailer is the most that may follow the call stream. The labels are all that can be long.
	maxTrailer = 256 << 20
)

// oldestVersion is the first tracer whose records have today's layout.
var oldestVersion = []int{0, 6, 9}

// The offsets of the index, counted from its end.
const (
	offsetFooter = 1
	offsetCalls  = 2
	offsetHeader = 3
	offsetLabels = 5
	offsetSizes  = 6
)

// metadata is what a rank's file holds besides its calls.
type metadata struct {
	first, end int64 // the bytes of the call stream
	// indexed is false for the file of a killed process, which lacks all that follows.
	indexed   bool
	host      string
	typeSizes []int
	labels    map[int]string
	// called and unrecorded are by function number.
	called, unrecorded []int
}

// readMetadata reads all of a file but its calls.
func readMetadata(file io.ReaderAt, size int64) (*metadata, error) {
	o := &metadata{first: int64(len(magic)), end: size}
	head, err := readAt(file, 0, min(size, int64(len(magic))))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix([]byte(magic), head) {
		return nil, inputerr.AtByte(0, "this is not a DUMPI rank file, whose signature it lacks")
	}
	tailAt := max(size-indexSize, int64(len(head)))
	tail, err := readAt(file, tailAt, size-tailAt)
	if err != nil {
		return nil, err
	}
	// Early tracers wrote up to three offsets fewer. An index that is cut off has the calls' offset elsewhere.
	for length := indexSize; length >= indexSize-3*8; length -= 8 {
		at := len(tail) - length
		if at >= 0 && bytes.HasPrefix(tail[at:], []byte(magic)) && (length == indexSize || offsetIn(tail, offsetCalls) == o.first) {
			return o, o.readTrailer(file, tail[at+len(magic):], tailAt+int64(at))
		}
	}
	return o, nil
}

// offsetIn returns an offset of an index, or zero if the index is too short to have it.
func offsetIn(index []byte, fromEnd int) int64 {
	if at := len(index) - 8*(fromEnd+1); at >= 0 {
		return int64(binary.BigEndian.Uint64(index[at:]))
	}
	return 0
}

func readAt(file io.ReaderAt, at, size int64) ([]byte, error) {
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(file, at, size), data); err != nil {
		return nil, inputerr.AtByte(at, "%w", err)
	}
	return data, nil
}

func (o *metadata) readTrailer(file io.ReaderAt, index []byte, indexAt int64) error {
	o.indexed, o.first, o.end = true, offsetIn(index, offsetCalls), offsetIn(index, offsetHeader)
	if o.first < int64(len(magic)) || o.first > o.end || o.end > indexAt || indexAt-o.end > maxTrailer {
		return inputerr.AtByte(indexAt, "the index is damaged: it puts the calls at bytes %d to %d", o.first, o.end)
	}
	trailer, err := readAt(file, o.end, indexAt-o.end)
	if err != nil {
		return err
	}
	for _, part := range []struct {
		name   string
		offset int
		read   func(*section) error
	}{
		{"header", offsetHeader, o.readHeader},
		{"footer", offsetFooter, o.readFooter},
		{"table of type sizes", offsetSizes, o.readSizes},
		{"table of labels", offsetLabels, o.readLabels},
	} {
		at := offsetIn(index, part.offset)
		if at == 0 {
			continue
		}
		if at < o.end || at > indexAt {
			return inputerr.AtByte(indexAt, "the index is damaged: it puts the %s at byte %d", part.name, at)
		}
		s := section{data: trailer[at-o.end:]}
		if err := part.read(&s); s.damaged {
			return inputerr.AtByte(at, "the %s is damaged", part.name)
		} else if err != nil {
			return inputerr.AtByte(at, "%w", err)
		}
	}
	return nil
}

func (o *metadata) readHeader(s *section) error {
	version := []int{s.integer(1), s.integer(1), s.integer(1)}
	s.integer(8) // the start time
	o.host = s.text()
	return checkVersion(version)
}

func checkVersion(v []int) error {
	if slices.Compare(v, oldestVersion) < 0 {
		return fmt.Errorf("DUMPI %d.%d.%d wrote this; the oldest that can be read is 0.6.9", v[0], v[1], v[2])
	}
	return nil
}

func (o *metadata) readFooter(s *section) error {
	s.damaged = s.integer(8) != footerMagic
	o.called, o.unrecorded = s.integers(counted), s.integers(counted)
	return nil
}

func (o *metadata) readSizes(s *section) error {
	o.typeSizes = s.integers(s.integer(4))
	return nil
}

func (o *metadata) readLabels(s *section) error {
	o.labels = map[int]string{}
	for n := s.integer(4); n > 0 && !s.damaged; n-- {
		address := s.integer(8)
		o.labels[address] = s.text()
	}
	return nil
}

// section reads a part of the trailer. Past its end it gives zeros, and is damaged.
type section struct {
	data    []byte
	damaged bool
}

func (s *section) take(n int) []byte {
	if n < 0 || n > len(s.data) {
		s.data, s.damaged = nil, true
		return nil
	}
	taken := s.data[:n]
	s.data = s.data[n:]
	return taken
}

func (s *section) integer(width uint8) int {
	if data := s.take(int(width)); data != nil {
		return integerAt(data, 0, width)
	}
	return 0
}

func (s *section) integers(n int) []int {
	data := s.take(4 * n)
	values := make([]int, len(data)/4)
	for i := range values {
		values[i] = int32At(data, 4*i)
	}
	return values
}

func (s *section) text() string { return string(s.take(s.integer(2))) }
