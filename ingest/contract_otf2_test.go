package ingest_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// OTF2's numbers for events.
const (
	otf2Time, otf2Enter, otf2Leave, otf2Send, otf2Isend, otf2IsendDone, otf2Post = 5, 12, 13, 14, 15, 16, 17
	otf2Recv, otf2Irecv, otf2CollectiveBegin, otf2CollectiveEnd                  = 18, 19, 22, 23
	otf2Fork, otf2Join                                                           = 53, 54

	otf2None = math.MaxUint32
)

// otf2Record is a record's number and then its fields. An int is compressed, and a uint64 is not.
type otf2Record []any

// otf2Writer lays out an archive whose ranks are locations 0, 1 and so on, and whose world is communicator 0.
type otf2Writer struct {
	bigEndian bool
	chunkSize int
	regions   []string
}

func (w *otf2Writer) region(name string) int {
	if !slices.Contains(w.regions, name) {
		w.regions = append(w.regions, name)
	}
	return slices.Index(w.regions, name)
}

// call returns the records inside a region, which lasts from a time in nanoseconds to 500 later.
func (w *otf2Writer) call(name string, at int, inside ...otf2Record) []otf2Record {
	return slices.Concat([]otf2Record{{otf2Time, uint64(at)}, {otf2Enter, w.region(name)}}, inside,
		[]otf2Record{{otf2Time, uint64(at + 500)}, {otf2Leave, w.region(name)}})
}

func (w *otf2Writer) fields(values ...any) (data []byte) {
	fixed := func(value uint64, size int) {
		word := binary.LittleEndian.AppendUint64(nil, value)[:size]
		if w.bigEndian {
			slices.Reverse(word)
		}
		data = append(data, word...)
	}
	for _, value := range values {
		switch v := value.(type) {
		case int:
			size := (bits.Len(uint(v)) + 7) / 8
			data = append(data, byte(size))
			fixed(uint64(v), size)
		case uint64:
			fixed(v, 8)
		case byte:
			data = append(data, v)
		case string:
			data = append(append(data, v...), 0)
		}
	}
	return data
}

func (w *otf2Writer) start() []byte {
	if w.bigEndian {
		return []byte{3, 0x23}
	}
	return []byte{3, 0x42}
}

// file cuts records into chunks. Each chunk of events starts with the time, and says which events it holds.
func (w *otf2Writer) file(records []otf2Record, isEvents bool) (data []byte) {
	var chunk, now []byte
	first, last := uint64(1), uint64(0)
	flush := func() {
		data = slices.Concat(data, w.start(), w.fields(first, last), chunk)
		chunk, first = slices.Clone(now), last+1
	}
	for _, r := range records {
		id, body := r[0].(int), w.fields(r[1:]...)
		record := append([]byte{byte(id), byte(len(body))}, body...)
		if isEvents && slices.Contains([]int{otf2Time, otf2Enter, otf2Leave, otf2IsendDone, otf2Post}, id) {
			record = slices.Delete(record, 1, 2)
		}
		if 18+len(chunk)+len(record)+2 > w.chunkSize {
			flush()
			data = append(data, make([]byte, w.chunkSize-len(data)%w.chunkSize)...)
		}
		if chunk = append(chunk, record...); isEvents && id == otf2Time {
			now = record
		} else if isEvents {
			last++
		}
	}
	flush()
	return append(data, 2, 1)
}

func (w *otf2Writer) files(name string, ranks ...[]otf2Record) files {
	const mpi, user = byte(4), byte(1)
	archive, everyone := files{}, otf2Record{len(ranks)}
	definitions := []otf2Record{{5, 1_000_000_000, 0, 1 << 40}}
	for i, region := range w.regions {
		paradigm := user
		if region[0] == 'M' {
			paradigm = mpi
		}
		definitions = append(definitions, otf2Record{10, i, region}, otf2Record{15, i, i, i, byte(0), i, 0, 0, i, byte(1), paradigm, 0})
	}
	definitions = append(definitions, otf2Record{12, 0, 0, 0, otf2None})
	for rank, events := range ranks {
		definitions = append(definitions, otf2Record{13, rank, 0, byte(1), 0}, otf2Record{14, rank, 0, byte(1), len(events), rank})
		everyone = append(everyone, rank)
		archive[fmt.Sprintf("%s/%d.evt", name, rank)] = w.file(events, true)
		archive[fmt.Sprintf("%s/%d.def", name, rank)] = w.file(nil, false)
	}
	definitions = append(definitions,
		slices.Concat(otf2Record{18, 0, 0, byte(6)}, everyone, otf2Record{byte(4), mpi, 0}),
		slices.Concat(otf2Record{18, 1, 0, byte(4)}, everyone, otf2Record{byte(5), mpi, 0}),
		otf2Record{22, 0, 0, 1, otf2None})
	archive[name+".def"] = w.file(definitions, false)
	archive[name+".otf2"] = slices.Concat(w.start(), []byte("OTF2\x00\x01\x02\x03\x00\x02"),
		w.fields(uint64(w.chunkSize), uint64(w.chunkSize), byte(1), byte(1), uint64(len(ranks)), uint64(len(definitions)), "", "", ""), []byte{2, 1})
	return archive
}

func (w otf2Writer) write(p *program) files {
	ranks := make([][]otf2Record, len(p.ranks))
	for rank, steps := range p.ranks {
		for i, s := range steps {
			var inside []otf2Record
			switch {
			case s.function == "Send":
				inside = []otf2Record{{otf2Send, s.peer, 0, s.tag, s.bytes}}
			case s.function == "Recv":
				inside = []otf2Record{{otf2Recv, s.peer, 0, s.tag, s.bytes}}
			case s.function == "Isend":
				inside = []otf2Record{{otf2Isend, s.peer, 0, s.tag, s.bytes, s.request}}
			case s.function == "Irecv":
				inside = []otf2Record{{otf2Post, s.request}}
			case s.function == "Wait" && s.receives:
				inside = []otf2Record{{otf2Irecv, s.peer, 0, s.tag, s.bytes, s.request}}
			case s.function == "Wait":
				inside = []otf2Record{{otf2IsendDone, s.request}}
			case s.function == "Bcast":
				inside = []otf2Record{{otf2CollectiveBegin}, {otf2CollectiveEnd, byte(1), 0, s.peer, s.bytes, 0}}
			case s.function == "Barrier":
				inside = []otf2Record{{otf2CollectiveBegin}, {otf2CollectiveEnd, byte(0), 0, otf2None, 0, 0}}
			}
			ranks[rank] = append(ranks[rank], w.call("MPI_"+s.function, 1000*i, inside...)...)
		}
	}
	return w.files("traces", ranks...)
}
