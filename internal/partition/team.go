package partition

import (
	"bytes"
	"encoding/gob"
)

// Team is the processes that hold the partitions of one run, in the order of their ranks.
// The nil Team is one process that holds the whole run.
//
// All processes must call this file's functions in the same order, from the goroutine that owns
// the Team. Only the exported fields of a value reach another process.
type Team struct {
	// Index is this process's place, and Size the number of processes.
	Index, Size int
	// Allgather returns what each process gave. Every process must call it.
	Allgather func(own []byte) [][]byte
	// Send may wait until the other process calls Recv.
	Send func(data []byte, to int)
	Recv func(from int) []byte
}

// IsOwn reports whether an index into the result of Gather is this process's.
func (t *Team) IsOwn(index int) bool { return t == nil || index == t.Index }

// parcel is there because gob refuses a nil at the top.
type parcel[T any] struct{ Value T }

func encode[T any](value T) []byte {
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(parcel[T]{value}); err != nil {
		panic(err) // T is not plain data
	}
	return packed.Bytes()
}

func decode[T any](data []byte) T {
	var p parcel[T]
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		panic(err) // the processes are out of step
	}
	return p.Value
}

// Gather returns the value of each process.
func Gather[T any](t *Team, own T) []T {
	if t == nil {
		return []T{own}
	}
	values := make([]T, t.Size)
	for index, data := range t.Allgather(encode(own)) {
		if t.IsOwn(index) {
			values[index] = own
		} else {
			values[index] = decode[T](data)
		}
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

// Collect gives the first process the values of the others, one at a time and in order.
func Collect[T any](t *Team, own T, add func(T)) {
	switch {
	case t == nil:
	case t.Index > 0:
		t.Send(encode(own), 0)
	default:
		for from := 1; from < t.Size; from++ {
			add(decode[T](t.Recv(from)))
		}
	}
}

// Broadcast returns the value of the first process.
func Broadcast[T any](t *Team, value T) T {
	if t == nil {
		return value
	}
	if t.Index == 0 {
		t.Allgather(encode(value))
		return value
	}
	return decode[T](t.Allgather(nil)[0])
}

// Swap has each process give a value to each, itself included. It takes one partner at a time, in no useful order.
func Swap[T any](t *Team, give func(to int) (T, error), take func(from int, value T) error) error {
	for round := range t.Size {
		partner := (round - t.Index + t.Size) % t.Size
		value, err := give(partner)
		if err != nil {
			return err
		}
		if partner > t.Index {
			t.Send(encode(value), partner)
			value = decode[T](t.Recv(partner))
		} else if partner < t.Index {
			data := t.Recv(partner)
			t.Send(encode(value), partner)
			value = decode[T](data)
		}
		if err := take(partner, value); err != nil {
			return err
		}
	}
	return nil
}
