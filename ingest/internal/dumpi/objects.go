package dumpi

import (
	"cmp"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// object is a window or a file, as one rank knows it.
type object struct {
	name string
	comm *binding
	// hasView means that a file's offsets no longer count bytes.
	hasView bool
}

// objectHandle is DUMPI's number for one. Windows and files are numbered apart.
type objectHandle struct {
	sort   trace.Object
	number int
}

// bindObject finds the window or file that a call acts on, or makes the one that it creates.
func (t *translator) bindObject(c *call) {
	handle := objectHandle{trace.ObjectWindow, c.arg[argWindow]}
	if c.has(argFile) {
		handle = objectHandle{trace.ObjectFile, c.arg[argFile]}
	}
	if c.Makes && handle.number != 0 {
		made := trace.Comm{Object: handle.sort, Parent: c.comm.name, Members: c.comm.own()}
		if c.hasList(listName) {
			made.Path = strings.TrimRight(string(c.list[listName]), "\x00")
		}
		t.objects[handle] = object{name: t.world.objects.Make(t.process.rank, made), comm: c.comm}
	}
	c.object = t.objects[handle]
	switch {
	case c.Frees:
		delete(t.objects, handle)
	case c.Name == "MPI_File_set_view":
		t.objects[handle] = object{c.object.name, c.object.comm, true}
	case c.role == epochGroup && len(t.epochs) > 0:
		c.group, t.epochs = t.epochs[0].numbers, t.epochs[1:]
	}
}

// describeObjectCall fills in the event of a one-sided or file call.
func (t *translator) describeObjectCall(c *call) {
	e := &t.event
	e.Comm, e.Bytes = c.object.name, c.bytes
	e.Arguments = trace.Arguments{Group: trace.NewRankSet(c.group...)}.String()
	switch {
	case c.Makes:
		e.Comm, e.Arguments = c.comm.name, trace.Arguments{Made: c.object.name}.String()
	case c.has(argDest) && c.arg[argDest] < 0:
		e.Peer = trace.NullPeer
	case c.has(argDest) && c.object.comm != nil && c.arg[argDest] < len(c.object.comm.peers()):
		e.Peer = c.object.comm.peers()[c.arg[argDest]]
	case c.has(argFlag) && c.arg[argFlag] == 0:
		e.Status = trace.Failed
	case c.has(argOffset) && !c.object.hasView:
		e.Offset = int64(max(c.arg[argOffset], 0))
	}
	// A read ends early at the end of its file.
	if c.Reads && c.hasList(listStatuses) {
		if s, known := c.status(0); known && s.bytes >= 0 {
			e.Bytes = min(cmp.Or(e.Bytes, int64(s.bytes)), int64(s.bytes))
		}
	}
}
