package eventlog

import (
	"encoding/binary"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// A stretch's header is one of these bytes, its length in 4 bytes, and its checksum in 8.
const (
	openHeader   = 0x08
	sealedHeader = 0xf0
	headerSize   = 1 + 4 + 8
)

// stretches is what the decoder knows of a log's stretches. A log of version 1 has none.
type stretches struct {
	sealedEnd int64 // where the current one ends, or 0 if it is open
	firstOpen int64 // where the first open one starts, or 0
}

func mix(sum, word uint64) uint64 {
	sum = (sum ^ word) * 0x9e3779b97f4a7c15
	return sum ^ sum>>32
}

func checksum(data []byte, offset int64) uint64 {
	sum := mix(mix(0, uint64(offset)), uint64(len(data)))
	for ; len(data) >= 8; data = data[8:] {
		sum = mix(sum, binary.LittleEndian.Uint64(data))
	}
	var last [8]byte
	copy(last[:], data)
	return mix(sum, binary.LittleEndian.Uint64(last[:]))
}

// readHeader verifies a sealed stretch before any of its records is used. One that the file's end cuts off is read as far as it goes.
func (d *decoder) readHeader(first byte) {
	length, sum := int(binary.LittleEndian.Uint32(d.bytes(4))), binary.LittleEndian.Uint64(d.bytes(8))
	if d.sealedEnd = 0; d.err != nil {
		return
	}
	if first == openHeader {
		if d.firstOpen == 0 {
			d.firstOpen = d.in.at
		}
		return
	}
	d.sealedEnd = d.in.at + int64(headerSize+length)
	if data := d.in.peek(headerSize + length)[headerSize:]; len(data) == length && checksum(data, d.in.at) != sum {
		d.fail("the log is damaged: the checksum of the stretch from here to byte %d is wrong", d.sealedEnd)
	}
}

// checkPlace fails unless a header comes where the sealed stretch before it ends, and only there.
func (d *decoder) checkPlace(first byte) {
	isHeader := first == openHeader || first == sealedHeader
	switch {
	case d.sealedEnd == 0:
	case d.in.at >= d.sealedEnd && !isHeader && first != 0:
		d.fail("the log is damaged: no stretch starts with the byte %#x", first)
	case isHeader && d.in.at != d.sealedEnd, first == 0 && d.in.at+1 < d.sealedEnd:
		d.fail("the log is damaged: its stretch ends here, and should reach byte %d", d.sealedEnd)
	}
}

// tail is what a file holds from some place on.
type tail struct {
	length   int64
	dataEnd  int64 // the length without the last zeros
	hasHoles bool  // the data has more zeros in a row than any record does
}

func (w *window) readTail() (t tail) {
	const mostZeros = 32
	for chunk := w.peek(64 << 10); len(chunk) > 0; chunk = w.peek(64 << 10) {
		for _, b := range chunk {
			if t.length++; b != 0 {
				t.hasHoles = t.hasHoles || t.length-t.dataEnd > mostZeros
				t.dataEnd = t.length
			}
		}
		w.skip(len(chunk))
	}
	return t
}

// wasUnfinished goes by the size: a log grows by whole blocks, and is cut to its length after MPI_Finalize.
func (d *decoder) wasUnfinished(file *source.Text) bool {
	const block = 1 << 10
	if file.Plain != nil {
		return file.Size%block == 0
	}
	d.in.readTail()
	return d.in.at%block == 0
}

// hasGrown reports whether a rank has written on, since the zero byte at a place was read.
func hasGrown(file *source.Text, end int64) bool {
	if file.Plain == nil {
		return false
	}
	var now [1]byte
	_, _ = file.Plain.ReadAt(now[:], end)
	info, err := file.Plain.Stat()
	return now[0] != 0 || err == nil && info.Size() != file.Size
}

// checkEnd returns the damage that a log shows, now that the zero byte at its end was found.
//
// Behind that byte, a rank that was killed leaves what it was about to write, and the records of a blocked
// call that it took back. Those are a few bytes for each request that was open.
func (d *decoder) checkEnd(file *source.Text) error {
	const fewBytes, bytesARequest = 1 << 10, 16
	end := d.in.at
	t := d.in.readTail()
	if err := d.in.failure(); err != nil {
		return inputerr.AtByte(d.in.at, "%w", err)
	}
	finished := !d.wasUnfinished(file)
	switch {
	case hasGrown(file, end):
	case t.dataEnd > 0 && (finished || t.hasHoles || (t.dataEnd-fewBytes)/bytesARequest > d.highestRequest):
		return inputerr.AtByte(end, "the log is damaged: a zero byte ends it here, but it has data up to byte %d", end+t.dataEnd)
	// A stretch is sealed only once the next has begun, unless it is the head or holds the zero byte.
	case finished && t.length > 1, end == d.sealedEnd && end > longestRecord:
		return inputerr.AtByte(end, "the log is damaged: its last %d bytes are zeros", t.length)
	case finished && d.firstOpen > 0:
		return inputerr.AtByte(d.firstOpen, "the log is damaged: it is finished, but this stretch has no checksum")
	case end == 0:
		return errNoHead
	}
	return nil
}
