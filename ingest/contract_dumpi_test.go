package ingest_test

import (
	"encoding/binary"
	"fmt"
)

// DUMPI's numbers for functions, handles and constants.
const (
	dumpiSend, dumpiRecv, dumpiIsend, dumpiIrecv, dumpiWait, dumpiTest = 0, 1, 8, 12, 13, 14
	dumpiTestany, dumpiWaitall, dumpiTestsome, dumpiCancel             = 17, 18, 21, 24
	dumpiMerge, dumpiCart, dumpiCartSub                                = 92, 99, 111
	dumpiBarrier, dumpiBcast, dumpiAllreduce                           = 52, 53, 65
	dumpiSplit, dumpiCommFree, dumpiIntercomm, dumpiInit, dumpiFinish  = 86, 87, 91, 124, 125

	dumpiWorld, dumpiByte                       = uint16(2), uint16(5)
	dumpiNullRequest, dumpiNull, dumpiUndefined = 1, -2, -32766
)

// dumpiStatus is stored as it stands. A list of none is a status that the program ignored.
type dumpiStatus struct {
	Bytes, Source    int32
	Cancelled, Error bool
	Tag              int32
}

func statusOf(source, tag, bytes int) []dumpiStatus {
	return []dumpiStatus{{Bytes: int32(bytes), Source: int32(source), Tag: int32(tag)}}
}

var ignored = []dumpiStatus{}

// dumpiCall is a function's number and then its arguments. An int takes four bytes, and a slice is a counted list.
type dumpiCall []any

// onThread, at the end of a call, gives its thread and how many nanoseconds earlier than usual it starts.
type onThread struct {
	number  uint16
	earlier int
}

func appendBig(data []byte, values ...any) []byte {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			data = appendBig(data, int32(v))
		case []int:
			data = appendBig(data, len(v))
			for _, element := range v {
				data = appendBig(data, element)
			}
		case []dumpiStatus:
			data = must(binary.Append(appendBig(data, len(v)), binary.BigEndian, v))
		case string:
			data = append(data, v...)
		default:
			data = must(binary.Append(data, binary.BigEndian, v))
		}
	}
	return data
}

// dumpiFiles returns a run in which each rank makes its calls, one a microsecond, between MPI_Init and MPI_Finalize.
func dumpiFiles(ranks ...[]dumpiCall) files {
	const magic, threadStatusesAndWallTime, functions = "\xff\xaa\xddDUMPI", uint8(0x4B), 291
	run := files{"run.meta": fmt.Appendf(nil, "numprocs=%d\nfileprefix=run\n", len(ranks))}
	for rank, calls := range ranks {
		data := appendBig(nil, magic, 0, 0)
		var called, unrecorded [functions]int32
		for i, c := range append(append([]dumpiCall{{dumpiInit, 0}}, calls...), dumpiCall{dumpiFinish}) {
			called[c[0].(int)]++
			on, ok := c[len(c)-1].(onThread)
			if ok {
				c = c[:len(c)-1]
			}
			data = appendBig(data, uint16(c[0].(int)), threadStatusesAndWallTime, on.number, uint16(0), 1000*i-on.earlier, uint16(0), 1000*i+500)
			data = appendBig(data, c[1:]...)
		}
		data = appendBig(data, uint16(293))
		header := int64(len(data))
		data = appendBig(data, "\x0d\x00\x00", int64(0), uint16(4), "node", uint16(0), 0, 0)
		footer := int64(len(data))
		data = appendBig(data, int64(0xF007FEE7), called, unrecorded)
		run[fmt.Sprintf("run-%04d.bin", rank)] = appendBig(data, magic, [7]int64{3: header, 4: int64(len(magic)), 5: footer})
	}
	return run
}

func writeDUMPI(p *program) files {
	ranks := make([][]dumpiCall, len(p.ranks))
	for rank, steps := range p.ranks {
		for _, s := range steps {
			message := dumpiCall{s.bytes, dumpiByte, s.peer, s.tag, dumpiWorld}
			var c dumpiCall
			switch s.function {
			case "Send":
				c = append(dumpiCall{dumpiSend}, message...)
			case "Recv":
				c = append(append(dumpiCall{dumpiRecv}, message...), statusOf(s.peer, s.tag, s.bytes))
			case "Isend":
				c = append(append(dumpiCall{dumpiIsend}, message...), s.request+2)
			case "Irecv":
				c = append(append(dumpiCall{dumpiIrecv}, message...), s.request+2)
			case "Wait":
				c = dumpiCall{dumpiWait, s.request + 2, statusOf(s.peer, s.tag, s.bytes)}
			case "Bcast":
				c = dumpiCall{dumpiBcast, s.bytes, dumpiByte, s.peer, dumpiWorld}
			case "Barrier":
				c = dumpiCall{dumpiBarrier, dumpiWorld}
			default:
				continue
			}
			ranks[rank] = append(ranks[rank], c)
		}
	}
	return dumpiFiles(ranks...)
}
