package trace

import "fmt"

// resolve settles the kind and the peer of an event that depends on no live request. It narrows the form's ranges to suit them.
func (r *RankBuilder) resolve(e *Event, f *Function, form *Form) error {
	if err := r.infer(e, f, nil); err != nil {
		return err
	}
	if e.Status != Failed && e.Kind != Local {
		form.mostRepeat = 1
	}
	if e.Repeat > form.mostRepeat {
		return fmt.Errorf("repeat %d is for failed polls, and this is a %s", e.Repeat, e.Kind)
	}
	if r.builder.trace.IsGraph() {
		return nil // in a graph file, a send with no edge has no known destination
	}
	if err := e.settlePeer(f); err != nil {
		return err
	}
	if e.Kind == Send && e.Peer != NullPeer {
		form.leastTag = 0
	}
	if e.Tag < form.leastTag {
		return fmt.Errorf("%s has the tag any, which only a receive can have", f.Name)
	}
	return nil
}

func mayComplete(e *Event, f *Function) bool {
	if e.Status == Failed || e.Kind == Send || e.Kind == Post || e.Kind == Collective {
		return false
	}
	return f.Class == ClassComplete || f.Class == ClassFree ||
		e.Status == Cancelled || e.Status == Freed || e.Kind == Recv && f.Class == ClassUnknown ||
		f.Peeks && (e.Kind == Recv || e.Status == Blocked)
}

// infer fills in what follows from an event's function, and from the operation that it completes, frees or is blocked on.
func (r *RankBuilder) infer(e *Event, f *Function, origin *started) error {
	if origin != nil && f.Class == ClassFree && e.Status == Returned {
		e.Status = Freed
	}
	if e.Kind != Auto {
		return nil
	}
	e.Kind = Local
	switch {
	case e.Status == Failed || e.Status == Freed:
	case origin != nil:
		if origin.kind == Post {
			e.Kind = Recv
			e.inherit(origin)
		}
	case f.Class == ClassSend:
		e.Kind = Send
	case f.Class == ClassRecv && f.NonBlocking && e.Request != NoRequest:
		e.Kind = Post
	case f.Class == ClassRecv:
		e.Kind = Recv
	case f.Class == ClassCollective:
		e.Kind = Collective
	case f.Class == ClassUnknown:
		e.Kind = Other
	case f.Class == ClassSendrecv:
		return fmt.Errorf("%s both sends and receives: give each half its kind, send or recv", f.Name)
	case f.Class == ClassStart:
		prepared, ok := r.prepared[e.Request]
		if !ok {
			return fmt.Errorf("no earlier call prepared the request of this %s: give its kind, send or post", f.Name)
		}
		e.Kind = prepared.kind
		e.inherit(&prepared)
	}
	return nil
}

func (e *Event) inherit(from *started) {
	if from.peer != NoPeer && (e.Peer < 0 && e.Peer != NullPeer || e.Peer == 0 && from.peer != AnyPeer) {
		e.Peer = from.peer
	}
	if from.peer != NoPeer && from.tag != AnyTag && e.Tag <= 0 {
		e.Tag = from.tag
	}
	if e.Comm == "" {
		e.Comm = from.comm
	}
	if e.Bytes == 0 {
		e.Bytes = from.bytes
	}
}

func (e *Event) settlePeer(f *Function) error {
	switch e.Kind {
	case Send:
		if e.Peer == AnyPeer || e.Peer == NoPeer {
			return fmt.Errorf("%s has no destination: its peer must be a rank or null", f.Name)
		}
	case Recv:
		if e.Peer == NoPeer {
			e.Peer = AnyPeer
		}
	case Collective:
		if e.Peer == AnyPeer || f.Class == ClassCollective && !f.Rooted() {
			e.Peer = NoPeer
		}
	case Local:
		if f.Class != ClassProbe && !f.HasTarget() && f.Class != ClassPrepareSend && f.Class != ClassPrepareRecv {
			e.Peer = NoPeer
		}
	case Other:
		e.Peer = NoPeer
	default:
	}
	return nil
}

// starting is what an event does with a request that it does not complete.
type starting uint8

const (
	startsNothing starting = iota
	startsOperation
	preparesSend
	preparesPost
)

func startingOf(e *Event, f *Function) starting {
	switch {
	case e.Status == Blocked || e.Status == Failed:
	case f.Class == ClassPrepareSend:
		return preparesSend
	case f.Class == ClassPrepareRecv:
		return preparesPost
	case e.Status != Returned:
	case e.Kind == Post, (e.Kind == Send || e.Kind == Collective) && (f.NonBlocking || f.Class == ClassUnknown):
		return startsOperation
	}
	return startsNothing
}

// prepare notes a persistent request, whose starts are of some kind.
func (r *RankBuilder) prepare(e *Event, kind Kind) {
	var s started
	s.set(r.position, e)
	s.kind = kind
	if r.prepared == nil {
		r.prepared = map[Request]started{}
	}
	r.prepared[e.Request] = s
}
