package match

// maxRounds bounds how far one inference may lead to the next.
const maxRounds = 8

// pattern is the receives that share an envelope with an open source or tag.
type pattern struct {
	Envelope
	demand   int     // all its receives
	last     int     // the index of the last one
	channels []int32 // those that fit
	settled  int32   // the only channel, or for an open tag the only source, that fits
	doubtful []int32 // the receives so far that could not be settled
	doubt    int     // how many sends those took
}

// sender is the sends from one source on one communicator.
type sender struct {
	sends []int32
	spare int // beyond those that receives naming this source need
}

// inference matches receives of which some have no recorded source or tag.
// It pairs two ends only where the counts leave no other way.
type inference struct {
	*leftovers
	patterns map[Envelope]*pattern
	ordered  []*pattern
	senders  map[Envelope]*sender
}

func (e Envelope) anyTag() Envelope    { e.Tag = Any; return e }
func (e Envelope) anySource() Envelope { e.Source = Any; return e }

func newInference(m *leftovers) *inference {
	in := &inference{leftovers: m, patterns: map[Envelope]*pattern{}, senders: map[Envelope]*sender{}}
	for i, r := range m.receives {
		if r.Source != Any && r.Tag != Any {
			continue
		}
		p := in.patterns[r.Envelope]
		if p == nil {
			p = &pattern{Envelope: r.Envelope, settled: r.Source}
			in.patterns[r.Envelope] = p
			in.ordered = append(in.ordered, p)
		}
		p.demand, p.last = p.demand+r.Count, i
	}
	for i, s := range m.sends {
		from := in.senders[s.anyTag()]
		if from == nil {
			from = &sender{}
			in.senders[s.anyTag()] = from
		}
		from.sends = append(from.sends, int32(i))
	}
	for i, c := range m.channels {
		in.senders[c.anyTag()].spare += max(c.spare, 0)
		for _, p := range in.fitting(c.Envelope) {
			if p != nil {
				p.channels = append(p.channels, int32(i))
			}
		}
	}
	for _, p := range in.ordered {
		if from := in.senders[p.Envelope]; from != nil {
			from.spare -= p.demand
		}
	}
	return in
}

// fitting returns the patterns, or nil, that could take a send.
func (in *inference) fitting(e Envelope) [3]*pattern {
	return [3]*pattern{in.patterns[e.anySource()], in.patterns[e.anyTag()], in.patterns[e.anySource().anyTag()]}
}

func (in *inference) run() {
	for round := 0; round < maxRounds && in.settleSources(); round++ {
	}
	for i, r := range in.receives {
		p := in.patterns[r.Envelope]
		switch {
		case p == nil:
			in.takeUnlessContested(in.channelOf[i], int32(i))
		case p.settled == none:
			in.postpone(p, int32(i))
		case p.Tag == Any:
			in.takeOldest(p, int32(i))
		default:
			in.takeUnlessContested(p.settled, int32(i))
		}
		// Once a pattern has taken every send that fits it, these are gone, in whichever order.
		if p != nil && p.last == i && p.doubt > 0 && p.doubt >= in.supply(p) {
			in.retire(p)
		}
	}
	in.retireAll()
}

// settleSources finds the patterns that only one sender can feed, and reports whether there was one.
func (in *inference) settleSources() (changed bool) {
	for _, p := range in.ordered {
		if p.settled != none {
			continue
		}
		only, several := int32(none), false
		for _, i := range p.channels {
			c := &in.channels[i]
			if c.spare > 0 && in.senders[c.anyTag()].spare > 0 {
				several = several || only != none && in.channels[only].Source != c.Source
				only = i
			}
		}
		if only == none || several {
			continue
		}
		c := &in.channels[only]
		changed = true
		in.senders[c.anyTag()].spare -= p.demand
		p.settled = c.Source
		if p.Tag != Any {
			p.settled, c.spare = only, c.spare-p.demand
		}
	}
	return changed
}

// contested reports whether an unsettled earlier receive may have taken the channel's oldest send.
func (in *inference) contested(c *channel) bool {
	if c.spare <= 0 {
		return false
	}
	for _, p := range in.fitting(c.Envelope) {
		if p != nil && p.doubt > 0 {
			return true
		}
	}
	return false
}

func (in *inference) takeUnlessContested(channel, receive int32) {
	if channel == none {
		return
	}
	c, r := &in.channels[channel], &in.receives[receive]
	if !in.contested(c) {
		in.take(c, receive, r.Count)
	} else if in.take(c, Uncertain, r.Count) > 0 {
		r.With = Uncertain
	}
}

// takeOldest serves a receive of any tag: messages from one sender do not overtake each other.
func (in *inference) takeOldest(p *pattern, receive int32) {
	from := in.senders[Envelope{Source: p.settled, Comm: p.Comm, Tag: Any}]
	for wanted := in.receives[receive].Count; wanted > 0 && from != nil && len(from.sends) > 0; {
		oldest := &in.sends[from.sends[0]]
		if oldest.Count == 0 {
			from.sends = from.sends[1:]
			continue
		}
		c := &in.channels[in.index[oldest.Envelope]]
		if in.contested(c) {
			in.postpone(p, receive)
			return
		}
		taken := in.take(c, receive, min(wanted, oldest.Count))
		c.spare, wanted = c.spare-taken, wanted-taken
	}
}

func (in *inference) postpone(p *pattern, receive int32) {
	p.doubtful = append(p.doubtful, receive)
	p.doubt += in.receives[receive].Count
}

func (in *inference) supply(p *pattern) int {
	total := 0
	for _, c := range p.channels {
		total += max(in.channels[c].spare, 0)
	}
	return total
}

// retire gives a pattern's unsettled receives as many sends as there are, without saying which is whose.
func (in *inference) retire(p *pattern) {
	fed := 0
	for _, i := range p.channels {
		c := &in.channels[i]
		taken := in.take(c, Uncertain, min(c.spare, p.doubt-fed))
		c.spare, fed = c.spare-taken, fed+taken
	}
	in.settleDoubts(p, fed)
}

// settleDoubts marks as uncertain as many of a pattern's receives as it got sends.
func (in *inference) settleDoubts(p *pattern, fed int) {
	for _, i := range p.doubtful {
		if fed > 0 {
			in.receives[i].With = Uncertain
		}
		fed -= in.receives[i].Count
	}
	p.doubtful, p.doubt = nil, 0
}
