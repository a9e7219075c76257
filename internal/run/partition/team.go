package partition

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Team is the processes that read the partitions of one run at the same time. The nil Team is one process that reads it all.
type Team struct {
	// Index is this process's place.
	Index int
	// Allgather returns what each process gave. All must call it equally often. It panics with a spool.Lost if one has failed.
	Allgather func(own []byte) [][]byte
	// Events and Samples return the way to the pages of a rank that a process has read.
	Events, Samples func(process, rank int) spool.Fetch
}

// parcel is there because gob refuses a nil at the top.
type parcel[T any] struct{ Value T }

// Encode returns plain data as it travels between processes. Only exported fields do.
func Encode[T any](value T) []byte {
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(parcel[T]{value}); err != nil {
		panic(err) // T is not plain data
	}
	return packed.Bytes()
}

// Decode is the reverse of Encode.
func Decode[T any](data []byte) T {
	var p parcel[T]
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		panic(spool.Lost{Err: fmt.Errorf("the processes are not all the same build of tracecomp: %w", err)})
	}
	return p.Value
}

// Gather returns the value of each process.
func Gather[T any](t *Team, own T) (values []T) {
	if t == nil {
		return []T{own}
	}
	for _, data := range t.Allgather(Encode(own)) {
		values = append(values, Decode[T](data))
	}
	return values
}
