package otf2

import (
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// The records of one-sided and file calls.
const (
	evWindowCreate      = 35
	evWindowDestroy     = 36
	evWindowCollective  = 38
	evGroupSync         = 39
	evRequestLock       = 40
	evAcquireLock       = 41
	evReleaseLock       = 43
	evWindowSync        = 44
	evPut               = 46
	evGet               = 47
	evAtomic            = 48
	evFirstAccessEnding = 49
	evLastAccessEnding  = 52
	evFileCreate        = 69
	evFileDestroy       = 70
	evFileSeek          = 72
	evFileBegin         = 75
	evFileComplete      = 78
)

const exclusiveLock = 0

// objectDef is a window or an I/O handle. One whose communicator is not of MPI ranks belongs to a GPU or to POSIX.
type objectDef struct {
	sort       trace.Object
	comm, file uint32
}

// objectView is a window or file as one location sees it.
type objectView struct {
	*objectDef
	comm *view
}

func isObjectRecord(kind byte) bool {
	return kind >= evWindowCreate && kind <= evLastAccessEnding || kind >= evFileCreate && kind <= evFileComplete
}

// takeObjectRecord reports whether the record is one of an MPI call's window or file.
func (l *location) takeObjectRecord() bool {
	o := operation{kind: l.id, peer: otf2spec.Undefined}
	f := l.fields // a record that is not MPI's may be as odd as it likes
	switch {
	case l.id == evWindowCollective:
		_, _ = f.byte(), f.c32() // the operation, and the level of synchronisation
		o.object = l.windows.get(f.c32())
	case l.id == evGroupSync:
		_ = f.c32()
		o.object = l.windows.get(f.c32())
		o.tag = l.local.mappings[mapGroups].global(f.c32())
	case l.id == evWindowCreate, l.id == evWindowDestroy, l.id >= evFirstAccessEnding && l.id <= evLastAccessEnding:
		o.object = l.windows.get(f.c32())
	case l.id == evRequestLock, l.id == evAcquireLock:
		o.object, o.peer, _, o.collective = l.windows.get(f.c32()), f.c32(), f.c64(), f.byte()
	case l.id == evReleaseLock, l.id == evWindowSync:
		o.object, o.peer = l.windows.get(f.c32()), f.c32()
	case l.id == evPut, l.id == evGet:
		o.object, o.peer, o.bytes = l.windows.get(f.c32()), f.c32(), f.c64()
	case l.id == evAtomic:
		o.object, o.peer, _ = l.windows.get(f.c32()), f.c32(), f.byte()
		o.bytes = f.c64()
		if received := f.c64(); received > 0 { // which is the target's size, whatever else is sent along
			o.bytes = received
		}
	case l.id == evFileCreate, l.id == evFileDestroy, l.id == evFileSeek:
		o.object = l.files.get(f.c32())
	case l.id == evFileBegin:
		o.object, _, _, o.bytes = l.files.get(f.c32()), f.byte(), f.c32(), f.c64()
	case l.id == evFileComplete:
		o.object, o.bytes = l.files.get(f.c32()), f.c64()
	}
	if o.object == nil || f.damaged {
		return false
	}
	l.operations = append(l.operations, o)
	return true
}

// describeObjectCall fills in the event of a one-sided or file call, from all of its records.
func (t *translator) describeObjectCall(c *call, e *trace.Event) {
	var arguments trace.Arguments
	for i := range c.operations {
		o := &c.operations[i]
		switch {
		case o.object == nil:
			continue
		case c.Makes && (o.kind == evWindowCreate || o.kind == evFileCreate):
			e.Comm, arguments.Made = o.object.comm.name, t.makeObject(o.object)
			continue
		case c.On != o.object.sort: // such as the wait that ends a file access
			continue
		}
		e.Comm = t.objectNames[o.object.objectDef]
		if peers := o.object.comm.peers; c.HasTarget() && int64(o.peer) < int64(len(peers)) {
			e.Peer = peers[o.peer]
		}
		if (c.Reads || c.Writes) && o.hasSize() {
			e.Bytes = int64(o.bytes)
		}
		switch {
		case o.kind == evRequestLock && o.collective == exclusiveLock:
			arguments.Mode = "exclusive"
		case o.kind == evRequestLock:
			arguments.Mode = "shared"
		case o.kind == evGroupSync && (c.Epoch == trace.EpochPost || c.Epoch == trace.EpochStart):
			arguments.Group = t.ranksOfGroup(o.tag)
		}
	}
	e.Arguments = arguments.String()
}

func (o *operation) hasSize() bool {
	moves := o.kind == evPut || o.kind == evGet || o.kind == evAtomic || o.kind == evFileBegin || o.kind == evFileComplete
	return moves && o.bytes <= maxBytes
}

func (t *translator) makeObject(v *objectView) string {
	made := trace.Comm{Object: v.sort, Parent: v.comm.name, Members: v.comm.members}
	if name, known := t.fileNames[v.file]; known && v.sort == trace.ObjectFile {
		made.Path = t.strings[name]
	}
	if t.objectNames == nil {
		t.objectNames = map[*objectDef]string{}
	}
	t.objectNames[v.objectDef] = t.objects.Make(t.rank, made)
	return t.objectNames[v.objectDef]
}

// ranksOfGroup returns a group's world ranks, which resolveComms has checked.
func (a *archive) ranksOfGroup(id uint32) trace.RankSet {
	ranks := make([]int, len(a.groups[id].members))
	for i, member := range a.groups[id].members {
		ranks[i] = int(member)
	}
	return trace.NewRankSet(ranks...)
}
