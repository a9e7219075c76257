package proxy

import (
	"math"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/script"
	"github.com/tracecomp/tracecomp/trace"
)

// Values of a peer or a root that name no rank. The C has the same.
const noRank, isRoot = -1, -2

// use begins a call of the wrapper with a name.
func (r *rank) use(name string) {
	if r.wrappers[name] == nil {
		r.wrappers[name] = newWrapper(name)
	}
	r.wrapper = r.wrappers[name]
}

func (r *rank) endCall(work time.Duration, site string) {
	r.calls, r.symbols = append(r.calls, call{work, len(r.values)}), append(r.symbols, r.itemOf(item{wrapper: r.wrapper, site: site}))
}

// give adds arguments to the call.
func (r *rank) give(values ...int) {
	for _, v := range values {
		r.values = append(r.values, int32(v))
	}
}

func (r *rank) giveList(values []int) {
	total := int64(0)
	for _, v := range values {
		total += int64(v)
	}
	r.size(total)
	r.give(len(values))
	r.give(values...)
}

func (r *rank) size(bytes int64) int {
	if bytes > math.MaxInt32 {
		r.fail("has a call of %d bytes, and a proxy's counts end at 2 GiB", bytes)
		return 0
	}
	return int(bytes)
}

func (r *rank) add(c *script.Call) {
	f := c.Function
	name := strings.TrimPrefix(f.Name, "MPI_")
	switch {
	case f == script.Make:
		r.makeComm(c.Comm)
		return
	case f == script.Free:
		r.use(name)
		r.give(r.handle(c.Comm))
		r.freeComm(c.Comm)
		return
	case f == script.Waitall || f == script.Release:
		r.addRequests(name, c.Requests)
		return
	case f == script.Wait:
		r.use(name)
	case f.Class == trace.ClassCollective:
		r.addCollective(name, c)
	default:
		r.use(name)
		r.give(r.handle(c.Comm), r.peer(c.Comm, c.Peer), max(c.Tag, 0))
		if f != script.Probe {
			r.give(r.size(c.Bytes))
		}
		if f == script.Sendrecv {
			r.give(r.peer(c.Comm, c.Second.Peer), c.Second.Tag, r.size(c.Second.Bytes))
		}
	}
	if f.Buffered {
		const overhead = 256 // more than any library's MPI_BSEND_OVERHEAD
		r.buffered = min(r.buffered+c.Bytes+overhead, math.MaxInt32)
	}
	if r.give(c.Requests...); len(c.Requests) > 0 {
		r.requests = max(r.requests, c.Requests[0]+1)
	}
}

// addRequests gives the first and their number if they lie in a row, and otherwise a list.
func (r *rank) addRequests(name string, requests []int) {
	if requests[len(requests)-1]-requests[0] == len(requests)-1 {
		r.use(name)
		r.give(requests[0], len(requests))
		return
	}
	r.use(name + listed)
	r.give(len(requests))
	r.give(requests...)
}

func (r *rank) addCollective(name string, c *script.Call) {
	f, comm := c.Function, r.comms[c.Comm]
	r.use(name)
	handle := r.handle(c.Comm)
	if r.give(handle); r.err != nil {
		return
	}
	own, partners := r.events.Number(), comm.partnersOf(r.events.Number())
	if f.Rooted() && c.Peer == own && comm.isInter() {
		r.give(isRoot)
	} else if f.Rooted() {
		r.give(r.peer(c.Comm, c.Peer))
	}
	switch stem := r.wrapper.stem; {
	case f.Flow == trace.FlowBarrier:
	case f.Neighbors:
		r.addNeighbors(c, comm)
	case stem == "alltoall" || stem == "reduce_scatter_block":
		r.give(r.size(r.shareOf(c) / int64(len(partners))))
	case stem == "reduce_scatter":
		r.giveList(r.blocksOf(member{r.events, c.Event}, comm.groupOf(own)))
	case f.HasEqualShares():
		r.give(r.size(r.shareOf(c)))
	case f.Flow == trace.FlowSparse:
		members, from := r.fellowsOf(c), make([]int, len(partners))
		for i, partner := range partners {
			from[i] = r.blockOf(members[partner], own, comm.position[own], len(comm.groupOf(own)))
		}
		r.giveList(r.blocksOf(member{r.events, c.Event}, partners))
		r.giveList(from)
	default:
		var shares []int
		if !f.Rooted() || c.Peer == own {
			members := r.fellowsOf(c)
			for _, partner := range partners {
				shares = append(shares, r.size(members[partner].bytes()))
			}
		}
		r.give(r.size(c.Bytes))
		r.giveList(shares)
	}
}

// member is a rank's event in a collective. The zero value takes no part.
type member struct {
	events *trace.Rank
	event  int
}

func (m member) bytes() int64 {
	if m.events == nil {
		return 0
	}
	return max(m.events.Bytes(m.event), 0)
}

func (m member) blocks() trace.Partners {
	if m.events == nil {
		return trace.Partners{}
	}
	return m.events.Arguments(m.event).To
}

// collectiveOf returns the index of a call's collective, and the number of its members.
func (r *rank) collectiveOf(c *script.Call) (index, size int) {
	v, _ := r.run.Graph.VertexFrom(r.index, c.Event)
	m, _ := r.run.Graph.MembershipOf(v)
	return m.Index, m.Size
}

// membersOf returns those of the collective with an index, by world rank.
func (p *program) membersOf(index int) map[int]member {
	members := map[int]member{}
	for _, v := range p.run.Graph.AppendMembers(nil, index) {
		events, event := p.run.Graph.Locate(v)
		members[events.Number()] = member{events, event}
	}
	return members
}

func (r *rank) fellowsOf(c *script.Call) map[int]member {
	if index, size := r.collectiveOf(c); size > 0 {
		return r.membersOf(index)
	}
	return nil
}

// shareOf is for a collective in which all have the same share. A tracer may give none for MPI_IN_PLACE or MPI_ROOT.
func (r *rank) shareOf(c *script.Call) int64 {
	if index, size := r.collectiveOf(c); c.Bytes == 0 && size > 0 {
		return max(r.run.Graph.Bytes(r.run.Graph.MemberAt(index, 0)), 0) // those that have a share come first
	}
	return c.Bytes
}

// blockOf returns what a member sends to a rank, which has some position among its partners.
func (r *rank) blockOf(m member, to, position, partners int) int {
	if blocks := m.blocks(); blocks != nil {
		return r.size(blocks.BytesOf(to))
	}
	r.run.Remark("The trace lacks the counts of some collectives, such as MPI_Alltoallv. Each rank sends its recorded total, in equal blocks.")
	return evenBlock(r.size(m.bytes()), position, partners)
}

func evenBlock(total, index, blocks int) int { return total*(index+1)/blocks - total*index/blocks }

func (r *rank) blocksOf(m member, partners []int) []int {
	blocks := make([]int, len(partners))
	for position, to := range partners {
		blocks[position] = r.blockOf(m, to, position, len(partners))
	}
	return blocks
}

// addNeighbors takes the size of each block from its sender.
func (r *rank) addNeighbors(c *script.Call, comm *communicator) {
	own, members := r.events.Number(), r.fellowsOf(c)
	sizes := func(sender int) (sizes []int) {
		m, targets := members[sender], len(comm.targets[sender])
		left := r.size(m.bytes())
		for block := range m.blocks().All(r.trace.WorldSize()) {
			if !comm.isGuessed && len(sizes) < targets {
				sizes, left = append(sizes, r.size(block.Bytes)), max(0, left-r.size(block.Bytes))
			}
		}
		for i, unnamed := 0, targets-len(sizes); i < unnamed; i++ {
			if strings.Contains(r.wrapper.stem, "allgather") {
				sizes = append(sizes, r.size(m.bytes()))
			} else {
				sizes = append(sizes, evenBlock(left, i, unnamed))
			}
		}
		return sizes
	}
	to, from, largest := sizes(own), []int{}, 0
	for _, s := range comm.sources[own] {
		from = append(from, sizes(s.rank)[s.block])
		largest = max(largest, from[len(from)-1])
	}
	block := r.size(c.Bytes) // an allgather sends that to all
	if len(to) > 0 {
		block = to[0]
	}
	switch r.wrapper.stem {
	case "neighbor_alltoall":
		r.give(max(block, largest))
	case "neighbor_allgather":
		r.give(block, largest)
	case "neighbor_allgatherv":
		r.give(block)
		r.giveList(from)
	default:
		r.giveList(to)
		r.giveList(from)
	}
}
