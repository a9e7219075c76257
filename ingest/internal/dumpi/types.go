package dumpi

import "math/bits"

// usualSizes are those of the predefined types on 64-bit Linux, for a file that lacks its own table.
var usualSizes = []int{0, 0, 1, 1, 1, 1, 4, 2, 2, 4, 4, 8, 8, 4, 8, 16, 8, 8, 8, 1, 0, 0, 8, 12, 12, 6, 8, 20}

// maxBytes caps sizes, so that sums of garbage do not overflow.
const maxBytes = 1 << 50

// typeSizes follows the sizes of a rank's datatypes. The file's table has only the first size
// that a number stood for, so derived types are worked out from their constructors.
type typeSizes struct {
	table []int
	sizes []int // negative where unknown
	// missed is set when an unknown size is asked for.
	missed bool
}

func newTypeSizes(table []int) typeSizes {
	if table == nil {
		table = usualSizes
	}
	return typeSizes{table: table, sizes: append([]int(nil), table...)}
}

func (t *typeSizes) set(handle, size int) {
	for len(t.sizes) <= handle {
		t.sizes = append(t.sizes, -1)
	}
	t.sizes[handle] = size
}

// bytes returns the size of some elements, or zero if it is unknown.
func (t *typeSizes) bytes(count, handle int) int {
	if handle >= len(t.sizes) || t.sizes[handle] < 0 {
		t.missed = t.missed || count > 0
		return 0
	}
	return times(count, t.sizes[handle])
}

func times(a, b int) int {
	high, low := bits.Mul64(uint64(max(a, 0)), uint64(max(b, 0)))
	if high != 0 {
		return maxBytes
	}
	return int(min(low, maxBytes))
}

// volume returns the bytes that a record's counts and types describe.
func (t *typeSizes) volume(r *record) int {
	if !r.hasList(listNumbers) {
		if r.has(argCount) {
			return t.bytes(r.arg[argCount], r.arg[argType])
		}
		return t.bytes(1, r.arg[argType])
	}
	total := 0
	for i := range r.length(listNumbers) {
		handle := r.arg[argType]
		if r.hasList(listTypes) {
			if 2*i >= len(r.list[listTypes]) {
				break
			}
			handle = uint16At(r.list[listTypes], 2*i)
		}
		total = min(total+t.bytes(r.element(listNumbers, i), handle), maxBytes)
	}
	return total
}

// learn takes in a call that makes a type or asks for its size.
func (t *typeSizes) learn(r *record) {
	made := r.arg[argNewType]
	switch {
	case r.role == typeSize:
		if r.arg[argType] >= len(usualSizes) && r.arg[argSize] >= 0 {
			t.set(r.arg[argType], r.arg[argSize])
		}
	case made < len(usualSizes):
	case r.role == opaqueType && made < len(t.table):
		t.set(made, t.table[made])
	case r.role == opaqueType:
		t.set(made, -1)
	default:
		t.missed = false
		size := t.volume(r)
		if r.has(argSize) {
			size = times(size, r.arg[argSize])
		}
		for _, extent := range r.integers(listDims) {
			size = times(size, extent)
		}
		if t.missed {
			size = -1
		}
		t.set(made, size)
	}
}
