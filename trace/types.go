package trace

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// sameTypes maps each basic type to another that has the same layout on 64-bit Linux.
var sameTypes = map[string]string{
	"integer": "int", "integer4": "int", "int32_t": "int", "2int": "int", "2integer": "int",
	"long_long": "long", "long_long_int": "long", "int64_t": "long", "integer8": "long", "aint": "long", "offset": "long", "count": "long",
	"unsigned_long_long": "unsigned_long", "uint64_t": "unsigned_long", "uint32_t": "unsigned",
	"int16_t": "short", "integer2": "short", "uint16_t": "unsigned_short",
	"character": "char", "signed_char": "char", "int8_t": "char", "integer1": "char", "uint8_t": "unsigned_char",
	"real": "float", "real4": "float", "2real": "float",
	"double_precision": "double", "real8": "double", "2double_precision": "double",
	"c_complex": "complex", "c_float_complex": "complex", "cxx_float_complex": "complex", "complex8": "complex",
	"c_double_complex": "double_complex", "cxx_double_complex": "double_complex", "complex16": "double_complex",
	"cxx_bool": "c_bool",
}

// opaqueTypes say nothing of their content, or are pairs whose parts a signature does not show.
var opaqueTypes = []string{"", "byte", "packed", "short_int", "long_int", "float_int", "double_int", "long_double_int"}

// typeRun is some bytes of one basic type.
type typeRun struct {
	name  string
	bytes int64
}

// parseType returns the runs of one element, or nil if the signature says nothing that can be compared.
func parseType(signature string) []typeRun {
	var runs []typeRun
	for item := range strings.SplitSeq(signature, "+") {
		name, size, sized := strings.Cut(item, ":")
		bytes, err := strconv.ParseInt(size, 10, 64)
		if !sized {
			bytes, err = math.MaxInt64, nil
		}
		if slices.Contains(opaqueTypes, name) || err != nil || bytes <= 0 {
			return nil
		}
		runs = append(runs, typeRun{cmp.Or(sameTypes[name], name), bytes})
	}
	return runs
}

// TypesAgree reports whether a message of some bytes that was sent with one type signature may be
// received with another. The signatures are as in Arguments. One that is empty, MPI_BYTE or
// MPI_PACKED agrees with any. So do two names for one layout, such as MPI_INT and MPI_INTEGER.
func TypesAgree(sent, received string, bytes int64) bool {
	if sent == received {
		return true
	}
	a, b := parseType(sent), parseType(received)
	if a == nil || b == nil {
		return true
	}
	// Both repeat, so a difference shows within the first few elements.
	const mostSteps = 4096
	i, j := 0, 0
	leftA, leftB := a[0].bytes, b[0].bytes
	for step := 0; bytes > 0 && step < mostSteps; step++ {
		if a[i].name != b[j].name {
			return false
		}
		common := min(leftA, leftB)
		bytes, leftA, leftB = bytes-common, leftA-common, leftB-common
		if leftA == 0 {
			i = (i + 1) % len(a)
			leftA = a[i].bytes
		}
		if leftB == 0 {
			j = (j + 1) % len(b)
			leftB = b[j].bytes
		}
	}
	return true
}
