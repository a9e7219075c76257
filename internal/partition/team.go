package partition

import (
	"bytes"
	"encoding/gob"
)

// Team is the processes that hold the partitions of one run, in the order of their ranks.
// The nil Team is one process that holds the whole run.
type Team struct {
	// Index is this process's place.
	Index int
	// Allgather returns what each process gave. Every process must call it.
	Allgather func(own []byte) [][]byte
}

// IsOwn reports whether an index into the result of Gather is this process's.
func (t *Team) IsOwn(index int) bool { return t == nil || index == t.Index }

// Gather returns the value of each process. Only exported fields reach the other processes.
// All must make the same calls of Gather in the same order, from the goroutine that owns the Team.
func Gather[T any](t *Team, own T) []T {
	if t == nil {
		return []T{own}
	}
	type parcel struct{ Value T } // gob refuses a nil at the top
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(parcel{own}); err != nil {
		panic(err) // T is not plain data
	}
	var values []T
	for index, data := range t.Allgather(packed.Bytes()) {
		var p parcel
		if t.IsOwn(index) {
			p.Value = own
		} else if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
			panic(err) // the processes are out of step
		}
		values = append(values, p.Value)
	}
	return values
}

// Sum adds up a count of each process.
func Sum(t *Team, own int) (sum int) {
	for _, n := range Gather(t, own) {
		sum += n
	}
	return sum
}
