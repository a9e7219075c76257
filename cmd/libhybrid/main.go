//go:build mpi

// Command libhybrid is built by make hybrid, as a library that replaces
// MPI_Allreduce under LD_PRELOAD. The MPI side is in allreduce.c; this is its codec.
package main

/*
#cgo !mpi_custom pkg-config: mpi
#include "hybrid.h"
*/
import "C"

import (
	"unsafe"

	"github.com/tracecomp/tracecomp/internal/codec"
)

func main() {}

var reductions = [...]codec.Reduction{C.HYBRID_SUM: codec.Sum, C.HYBRID_MIN: codec.Min, C.HYBRID_MAX: codec.Max}

// getenv also sees what the program has set since Go copied the environment.
func getenv(name string) string {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.GoString(C.getenv(cName))
}

//export tracecompSettings
func tracecompSettings() C.struct_settings {
	s, err := readSettings(getenv)
	if err != nil {
		return C.struct_settings{threshold: C.INT64_MAX, complaint: C.CString(err.Error())}
	}
	return C.struct_settings{threshold: C.int64_t(s.threshold), bound: C.double(s.bound), quiet: C.bool(s.quiet)}
}

//export tracecompMaxSize
func tracecompMaxSize(count C.int) C.size_t { return C.size_t(codec.MaxSize(int(count))) }

//export tracecompEncode
func tracecompEncode(call *C.struct_allreduce, block *byte) C.struct_summary {
	values := unsafe.Slice((*float32)(call.data), call.count)
	room := unsafe.Slice(block, codec.MaxSize(len(values)))
	magnitude := codec.Magnitude(values)
	bound := reductions[call.reduction].OperandBound(float64(call.bound), magnitude, int(call.ranks))
	data, largestError := codec.Encode(room[:0], values, bound)
	copy(room, data) // a block that was tried and dropped may have outgrown the room
	return C.struct_summary{bytes: C.int64_t(len(data)), error: C.double(largestError), magnitude: C.double(magnitude)}
}

//export tracecompReduce
func tracecompReduce(call *C.struct_allreduce, blocks *byte, summaries *C.struct_summary) C.bool {
	operands := make([][]byte, call.ranks)
	offset := 0
	for i, summary := range unsafe.Slice(summaries, call.ranks) {
		operands[i] = unsafe.Slice(blocks, offset+int(summary.bytes))[offset:]
		offset += int(summary.bytes)
	}
	return reductions[call.reduction].Apply(unsafe.Slice((*float32)(call.result), call.count), operands) == nil
}
