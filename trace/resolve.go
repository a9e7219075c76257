package trace

import "fmt"

// resolve settles the event's kind and envelope. It returns the operation
// that the event completes, frees or is blocked on, if there is one.
func (r *RankBuilder) resolve(e *Event, f *Function) (*started, error) {
	if e.Comm == World {
		e.Comm = ""
	}
	var origin *started
	if e.Request != NoRequest && mayComplete(e, f) {
		origin = r.requests.oldest(e.Request)
	}
	if origin != nil && f.Class == ClassFree && e.Status == Returned {
		e.Status = Freed
	}
	if e.Kind == Auto {
		if err := r.inferKind(e, f, origin); err != nil {
			return nil, err
		}
	}
	if origin != nil && e.Kind == Recv && origin.kind != Post {
		origin = nil
	}
	if e.Repeat > 1 && e.Status != Failed && e.Kind != Local {
		return nil, fmt.Errorf("repeat %d is for failed polls, and this is a %s", e.Repeat, e.Kind)
	}
	return origin, r.settlePeer(e, f)
}

func mayComplete(e *Event, f *Function) bool {
	if e.Status == Failed || e.Kind == Send || e.Kind == Post || e.Kind == Collective {
		return false
	}
	return f.Class == ClassComplete || f.Class == ClassFree ||
		e.Status == Cancelled || e.Status == Freed || e.Kind == Recv && f.Class == ClassUnknown ||
		f.Peeks && (e.Kind == Recv || e.Status == Blocked)
}

func (r *RankBuilder) inferKind(e *Event, f *Function, origin *started) error {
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

func (r *RankBuilder) settlePeer(e *Event, f *Function) error {
	if r.builder.trace.IsGraph() {
		return nil // in a graph file, a send with no edge has no known destination
	}
	switch e.Kind {
	case Send:
		if e.Peer == AnyPeer || e.Peer == NoPeer {
			return fmt.Errorf("%s has no destination: its peer must be a rank or null", f.Name)
		}
		if e.Tag == AnyTag && e.Peer != NullPeer {
			return fmt.Errorf("%s has the tag any, which only a receive can have", f.Name)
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

// track opens or closes the event's request.
func (r *RankBuilder) track(e *Event, f *Function, origin *started) {
	if e.Status == Blocked || e.Status == Failed {
		return
	}
	switch {
	case origin != nil:
		r.requests.close(e.Request)
	case f.Class == ClassPrepareSend || f.Class == ClassPrepareRecv:
		var s started
		s.set(r.position, e)
		s.kind = Send
		if f.Class == ClassPrepareRecv {
			s.kind = Post
		}
		if r.prepared == nil {
			r.prepared = map[Request]started{}
		}
		r.prepared[e.Request] = s
	case e.Status != Returned:
	case e.Kind == Post, (e.Kind == Send || e.Kind == Collective) && (f.NonBlocking || f.Class == ClassUnknown):
		r.requests.open(e.Request).set(r.position, e)
	}
}
