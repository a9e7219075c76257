package table

import (
	"unsafe"

	"github.com/tracecomp/tracecomp/trace"
)

// Call is the part of a condensed node that stays the same from one pass of a loop to the next.
type Call struct {
	Rank     int
	Function string
	Kind     trace.Kind
	Count    int
	Peers    []int
	// Partners are the other ranks with which a message was exchanged. They are empty for a blocking send.
	Partners []int
}

// AddCall adds the attributes of r.Call to the row, and returns them.
func (r *Row) AddCall() []Attribute {
	call, start := &r.Call, len(r.Attributes)
	var sentTo, receivedFrom []int
	if call.Kind == trace.Send {
		sentTo = call.Partners
	} else {
		receivedFrom = call.Partners
	}
	r.label = call.appendLabel(r.label[:0])
	r.addInt(ProcessID, int64(call.Rank))
	r.addText(Function, call.Function)
	r.addInt(RunLength, int64(call.Count))
	r.addList(IsendSeq, sentTo)
	r.addList(RecvSeq, receivedFrom)
	r.addList(PeerSeq, call.Peers)
	r.addText(Label, unsafe.String(unsafe.SliceData(r.label), len(r.label)))
	return r.Attributes[start:]
}

func (c *Call) appendLabel(dst []byte) []byte {
	return appendLabel(dst, c.Function, c.Kind, c.Count, c.Peers, appendPeer)
}
