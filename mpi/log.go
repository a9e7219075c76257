package mpi

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// function is one of the calls that this package offers.
type function uint8

var functionNames []string

func define(stem string) function {
	functionNames = append(functionNames, trace.Lookup(stem).Name)
	return function(len(functionNames) - 1)
}

func (f function) String() string { return functionNames[f] }

var (
	fnInit, fnFinalize, fnSplit, fnDup = define("init"), define("finalize"), define("comm_split"), define("comm_dup")

	fnSend, fnSsend, fnIsend, fnIssend = define("send"), define("ssend"), define("isend"), define("issend")
	fnRecv, fnIrecv, fnSendrecv        = define("recv"), define("irecv"), define("sendrecv")
	fnProbe, fnIprobe                  = define("probe"), define("iprobe")

	fnWait, fnWaitall, fnWaitany, fnWaitsome = define("wait"), define("waitall"), define("waitany"), define("waitsome")
	fnTest, fnTestall, fnTestany, fnTestsome = define("test"), define("testall"), define("testany"), define("testsome")

	fnBarrier, fnBcast, fnScan             = define("barrier"), define("bcast"), define("scan")
	fnReduce, fnAllreduce, fnReduceScatter = define("reduce"), define("allreduce"), define("reduce_scatter")
	fnGather, fnGatherv                    = define("gather"), define("gatherv")
	fnScatter, fnScatterv                  = define("scatter"), define("scatterv")
	fnAllgather, fnAllgatherv              = define("allgather"), define("allgatherv")
	fnAlltoall, fnAlltoallv                = define("alltoall"), define("alltoallv")
)

// row is an event as the runtime knows it.
type row struct {
	function         function
	kind             trace.Kind
	status           trace.Status
	wildcard         trace.Wildcard
	continues        bool
	peer, tag, bytes int
	group, request   int
	repeats          int // how often a failed poll recurred after the first
	sendEvent        int // for a receive, the position of its send in the sender's trace
	start, end       time.Duration
}

// reset clears all but the function and times. It goes field by field, since assigning a whole row stalls the processor.
func (r *row) reset(continues bool) {
	r.kind, r.status, r.wildcard, r.continues = trace.Local, trace.Returned, trace.NoWildcard, continues
	r.peer, r.tag, r.bytes, r.group, r.request, r.sendEvent = trace.NoPeer, 0, 0, 0, 0, 0
}

// eventLog holds a rank's rows as varints until the run ends. A trace.RankBuilder
// for each of 100,000 live ranks would take gigabytes, and bytes travel between processes.
type eventLog struct {
	off    bool
	data   []byte
	events int
	last   time.Duration
	poll   *row // the failed poll that later ones may repeat
}

func (l *eventLog) add(r *row) {
	if l.off {
		return
	}
	if p := l.poll; p != nil {
		if r.status == trace.Failed && r.function == p.function && r.peer == p.peer && r.tag == p.tag && r.group == p.group {
			p.repeats++
			p.end = r.end
			return
		}
		l.flush()
	}
	l.events++
	if r.status == trace.Failed {
		l.poll = new(*r)
	} else {
		l.write(r)
	}
}

func (l *eventLog) flush() {
	if l.poll != nil {
		l.write(l.poll)
		l.poll = nil
	}
}

func (l *eventLog) write(r *row) {
	flags := byte(r.kind) | byte(r.status)<<3 | byte(r.wildcard)<<6
	call := byte(r.function) << 1
	if r.continues {
		call |= 1
	}
	const longestRow = 2 + 9*binary.MaxVarintLen64
	data := l.data
	if cap(data)-len(data) < longestRow {
		data = slices.Grow(data, len(data)+longestRow) // append would grow a long log by only a quarter
	}
	data = append(data, call, flags)
	for _, n := range [...]int{r.peer, r.tag, r.bytes, r.group, r.request, r.repeats, r.sendEvent} {
		data = binary.AppendVarint(data, int64(n))
	}
	data = binary.AppendVarint(data, int64(r.start-l.last))
	l.data, l.last = binary.AppendVarint(data, int64(r.end-r.start)), r.start
}

var errDamagedLog = errors.New("a process sent a damaged trace; do all run the same build?")

// replay calls visit with each row of a log's data.
func replay(data []byte, groups int, visit func(*row) error) error {
	var r row
	for len(data) > 1 {
		r.function, r.continues = function(data[0]>>1), data[0]&1 != 0
		r.kind, r.status, r.wildcard = trace.Kind(data[1]&7), trace.Status(data[1]>>3&7), trace.Wildcard(data[1]>>6)
		data = data[2:]
		var v [9]int64
		for i := range v {
			if len(data) > 0 && data[0] < 0x80 {
				v[i], data = int64(data[0]>>1)^-int64(data[0]&1), data[1:]
				continue
			}
			var n int
			v[i], n = binary.Varint(data)
			if n <= 0 {
				return errDamagedLog
			}
			data = data[n:]
		}
		r.peer, r.tag, r.bytes, r.group = int(v[0]), int(v[1]), int(v[2]), int(v[3])
		r.request, r.repeats, r.sendEvent = int(v[4]), int(v[5]), int(v[6])
		r.start += time.Duration(v[7])
		r.end = r.start + time.Duration(v[8])
		if int(r.function) >= len(functionNames) || r.group < 0 || r.group >= groups {
			return errDamagedLog
		}
		if err := visit(&r); err != nil {
			return err
		}
	}
	return nil
}
