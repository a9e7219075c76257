package dumpi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

// The bits of a record's mask.
const (
	maskStatuses = 0x03
	maskCPU      = 0x04
	maskWall     = 0x08
	maskThread   = 0x40
	maskCounters = 0x80
)

const (
	stampSize   = 6
	statusSize  = 14
	counterSize = 16
)

var (
	errShort = errors.New("the record is incomplete")
	errEnd   = errors.New("the call stream ends")
)

// record is one call. Only the slots that its layout has are meaningful, and
// its lists point into the bytes that it was decoded from.
type record struct {
	*layout
	thread     int
	timed      bool
	start, end time.Duration
	arg        [numberSlots]int
	list       [listSlots][]byte
}

// status is what MPI said about a finished operation.
type status struct {
	bytes, source, tag int
	cancelled          bool
}

func int32At(data []byte, at int) int  { return int(int32(binary.BigEndian.Uint32(data[at:]))) }
func uint16At(data []byte, at int) int { return int(binary.BigEndian.Uint16(data[at:])) }

// length returns the number of 32-bit integers in a list.
func (r *record) length(s slot) int { return len(r.list[s]) / 4 }

// element returns one 32-bit integer of a list.
func (r *record) element(s slot, i int) int { return int32At(r.list[s], 4*i) }

// integers returns a copy of a list of 32-bit integers, or nil if the record has no such list.
func (r *record) integers(s slot) []int {
	if !r.hasList(s) {
		return nil
	}
	values := make([]int, r.length(s))
	for i := range values {
		values[i] = r.element(s, i)
	}
	return values
}

// status returns the i-th status, unless the program ignored it.
func (r *record) status(i int) (status, bool) {
	data := r.list[listStatuses]
	if len(data) < (i+1)*statusSize {
		return status{}, false
	}
	data = data[i*statusSize:]
	return status{bytes: int32At(data, 0), source: int32At(data, 4), cancelled: data[8] != 0, tag: int32At(data, 10)}, true
}

// detach gives the record its own copy of its lists.
func (r *record) detach() {
	for s := range listSlots {
		if r.hasList(s) {
			r.list[s] = slices.Clone(r.list[s])
		}
	}
}

// decode reads the record at the start of data, and returns its size.
func (r *record) decode(known *[endOfStream]*layout, data []byte) (int, error) {
	if len(data) < 2 {
		return 0, errShort
	}
	number := uint16At(data, 0)
	switch {
	case number == endOfStream:
		return 0, errEnd
	case number > endOfStream || known[number] == nil:
		return 0, fmt.Errorf("%d is not the number of a function", number)
	case len(data) < 3:
		return 0, errShort
	}
	r.layout = known[number]
	mask := data[2]
	at, err := r.decodeHead(data, mask)
	if err != nil {
		return 0, err
	}
	for _, f := range r.fields {
		switch {
		case f.rootOnly && r.arg[argRank] != r.arg[argRoot]:
		case f.depth == 0:
			if len(data)-at < int(f.width) {
				return 0, errShort
			}
			r.arg[f.slot] = integerAt(data, at, f.width)
			at += int(f.width)
		case f.width == statusSize && mask&maskStatuses == 0:
			r.list[f.slot] = nil
		default:
			end, err := skipList(data, at, f.depth, int(f.width))
			if err != nil {
				return 0, err
			}
			r.list[f.slot], at = data[at+4:end], end
		}
	}
	return at, nil
}

// decodeHead reads the thread and the times, and returns where the arguments start.
func (r *record) decodeHead(data []byte, mask byte) (int, error) {
	at := 3
	r.thread, r.timed, r.start, r.end = 0, mask&maskWall != 0, 0, 0
	if mask&maskThread != 0 {
		if len(data) < at+2 {
			return 0, errShort
		}
		r.thread = uint16At(data, at)
		at += 2
	}
	if mask&maskCPU != 0 {
		at += 2 * stampSize
	}
	if r.timed {
		if len(data) < at+2*stampSize {
			return 0, errShort
		}
		r.start, r.end = stampAt(data, at), stampAt(data, at+stampSize)
		at += 2 * stampSize
	}
	if mask&maskCounters != 0 {
		if len(data) <= at {
			return 0, errShort
		}
		at += 1 + counterSize*int(data[at])
	}
	if len(data) < at {
		return 0, errShort
	}
	return at, nil
}

func stampAt(data []byte, at int) time.Duration {
	return time.Duration(uint16At(data, at))*time.Second + time.Duration(int32At(data, at+2))
}

func integerAt(data []byte, at int, width uint8) int {
	switch width {
	case 4:
		return int32At(data, at)
	case 2:
		return uint16At(data, at)
	case 1:
		return int(data[at])
	}
	return int(binary.BigEndian.Uint64(data[at:]))
}

// skipList returns where the list that starts at a position ends.
func skipList(data []byte, at int, depth uint8, width int) (int, error) {
	if len(data)-at < 4 {
		return 0, errShort
	}
	count := int32At(data, at)
	at += 4
	switch {
	case count < 0:
		return 0, fmt.Errorf("a list has %d elements", count)
	case depth == 1 && count > (len(data)-at)/width:
		return 0, errShort
	case depth == 1:
		return at + count*width, nil
	}
	for range count {
		var err error
		if at, err = skipList(data, at, depth-1, width); err != nil {
			return 0, err
		}
	}
	return at, nil
}
