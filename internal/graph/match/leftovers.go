package match

// Any is a source or tag that the trace does not give.
const Any = -1

// The values of End.With that are not the index of a partner.
const (
	Unmatched = -1 // there is no other end
	Uncertain = -2 // there is one, but the trace does not settle which
)

// Envelope is what MPI matches on.
type Envelope struct{ Source, Comm, Tag int32 }

// End is one end of a message, or of Count alike ones whose partners do not matter.
type End struct {
	Envelope
	// With is the result: the index of the other end, Unmatched or Uncertain.
	With  int32
	Count int
}

const none = -1

// channel is the queue of the sends with one envelope.
type channel struct {
	Envelope
	head, tail int32
	spare      int // sends beyond those that receives with this very envelope need
}

// leftovers is the ends that are still unmatched at one destination when the run is over.
type leftovers struct {
	sends, receives []End
	index           map[Envelope]int32
	channels        []channel
	next            []int32 // for each send, the next in its channel
	channelOf       []int32 // for each receive
}

// Infer matches the ends that are left at one destination, of which some receives may
// lack their source or tag. It sets With on every end, and uses up the sends' counts.
// Each source's sends are in program order, and the receives in the order of their posts.
func Infer(sends, receives []End) {
	m := &leftovers{sends: sends, receives: receives, index: map[Envelope]int32{}}
	m.queueSends()
	for i := range receives {
		r := &receives[i]
		r.With = Unmatched
		c, ok := m.index[r.Envelope]
		if ok {
			m.channels[c].spare -= r.Count
		} else {
			c = none
		}
		m.channelOf = append(m.channelOf, c)
	}
	newInference(m).run()
}

func (m *leftovers) queueSends() {
	c := int32(none)
	for i := range m.sends {
		s := &m.sends[i]
		s.With = Unmatched
		m.next = append(m.next, none)
		if c == none || m.channels[c].Envelope != s.Envelope {
			var known bool
			c, known = m.index[s.Envelope]
			if !known {
				c = int32(len(m.channels))
				m.index[s.Envelope] = c
				m.channels = append(m.channels, channel{Envelope: s.Envelope, head: int32(i), tail: int32(i), spare: s.Count})
				continue
			}
		}
		queue := &m.channels[c]
		m.next[queue.tail], queue.tail = int32(i), int32(i)
		queue.spare += s.Count
	}
}

// take gives up to count of a channel's oldest sends to a receive, or to
// Uncertain, and returns how many there were.
func (m *leftovers) take(c *channel, receive int32, count int) int {
	taken := 0
	for taken < count && c.head != none {
		s := &m.sends[c.head]
		n := min(count-taken, s.Count)
		s.With, s.Count, taken = receive, s.Count-n, taken+n
		if receive >= 0 {
			m.receives[receive].With = c.head
		}
		if s.Count == 0 {
			c.head = m.next[c.head]
		}
	}
	return taken
}
