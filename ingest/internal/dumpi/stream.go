package dumpi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
)

const (
	blockSize = 256 << 10
	// maxRecord leaves room for a wait on three million requests.
	maxRecord = 64 << 20
	// secondsWrap is the time after which a stamp's seconds start again from zero.
	secondsWrap = 1 << 16 * time.Second
	// zeroRecordSize is the length that a run of zero bytes decodes to. No tracer writes such a record.
	zeroRecordSize = 19
)

// scanner decodes call streams through a buffer that it keeps between them.
type scanner struct{ buffer []byte }

// scan calls visit for each record. If the file was cut off, it also says where.
func (s *scanner) scan(ctx context.Context, file io.ReaderAt, o *metadata, visit func(*record) error) (cut string, err error) {
	const basesSize = 8
	if o.end-o.first < basesSize {
		return "is cut off before its first call", nil
	}
	bases, err := readAt(file, o.first, basesSize)
	if err != nil {
		return "", err
	}
	var (
		r     record
		data  []byte
		at    = o.first + basesSize
		known = layouts()
		clock = clock{base: time.Duration(int32At(bases, 4)) * time.Second}
	)
	for {
		size, err := r.decode(known, data)
		if err == nil && !o.indexed && size == zeroRecordSize && len(bytes.Trim(data[:size], "\x00")) == 0 {
			err = errors.New("it holds only zeros")
		}
		switch {
		case err == nil:
			clock.correct(&r)
			if err := visit(&r); err != nil {
				return "", inputerr.AtByte(at, "%w", err)
			}
			data, at = data[size:], at+int64(size)
		case errors.Is(err, errShort) && at+int64(len(data)) < o.end:
			if data, err = s.refill(ctx, file, at, len(data), o.end); err != nil {
				return "", err
			}
		default:
			return describeEnd(o, at, err)
		}
	}
}

// refill reads from a record's start, past the bytes of it that were there.
func (s *scanner) refill(ctx context.Context, file io.ReaderAt, at int64, had int, end int64) ([]byte, error) {
	if had >= maxRecord {
		return nil, inputerr.AtByte(at, "a record is longer than the limit of %d bytes", maxRecord)
	}
	size := int(min(end-at, int64(max(blockSize, 2*had))))
	if size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	if n, err := file.ReadAt(s.buffer[:size], at); n < size {
		return nil, inputerr.AtByte(at, "%w", err)
	}
	progress.From(ctx).Add(int64(size - had))
	return s.buffer[:size], ctx.Err()
}

// describeEnd explains why decoding stopped. In a file that has its index, anything but
// the regular end is damage, and an error. Without the index, the process was killed.
func describeEnd(o *metadata, at int64, cause error) (cut string, err error) {
	ended := errors.Is(cause, errEnd)
	switch {
	case o.indexed && (at == o.end || ended && at+2 == o.end):
		return "", nil
	case o.indexed && ended:
		return "", inputerr.AtByte(at, "the calls end here, but the index says at byte %d", o.end)
	case o.indexed:
		return "", inputerr.AtByte(at, "%w", cause)
	case ended:
		return fmt.Sprintf("is cut off at byte %d, after its last call and before its type sizes", o.end), nil
	case errors.Is(cause, errShort):
		return fmt.Sprintf("is cut off in the record at byte %d", at), nil
	}
	return fmt.Sprintf("is unfinished, and unreadable from byte %d: %v", at, cause), nil
}

// clock turns stamps into times.
type clock struct{ base, last time.Duration }

func (c *clock) correct(r *record) {
	if !r.timed {
		return
	}
	// Records are in the order of their returns, so a large step back is a wrap.
	if r.end < c.last-secondsWrap/2 {
		c.base += secondsWrap
	}
	c.last = r.end
	if r.start > r.end+secondsWrap/2 {
		r.start -= secondsWrap
	}
	r.start += c.base
	r.end += c.base
}
