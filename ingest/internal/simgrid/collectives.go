package simgrid

import "slices"

// collectiveArgs is what one rank's line says about a collective.
type collectiveArgs struct {
	root  int
	bytes int64
	// uniform means that all members have the same bytes. notWorld means that the members cannot be all ranks.
	uniform, notWorld bool
}

// collectiveReaders read the arguments of each collective.
var collectiveReaders = map[string]func(*arguments) collectiveArgs{
	"barrier": func(*arguments) collectiveArgs { return collectiveArgs{} },
	"bcast": func(a *arguments) collectiveArgs {
		return collectiveArgs{root: a.optional(1), bytes: a.bytes(a.number(0), 2), uniform: true}
	},
	"reduce": func(a *arguments) collectiveArgs {
		return collectiveArgs{root: a.optional(2), bytes: a.bytes(a.number(0), 3), uniform: true}
	},
	"allreduce": reduction, "scan": reduction, "exscan": reduction,
	// SimGrid leaves out a receive count of zero, and what follows moves up.
	"gather": func(a *arguments) collectiveArgs {
		if len(a.words) == 4 {
			return collectiveArgs{root: a.number(1), bytes: a.bytes(a.number(0), 2)}
		}
		return collectiveArgs{root: a.optional(2), bytes: a.bytes(a.number(0), 3)}
	},
	"scatter": func(a *arguments) collectiveArgs {
		if len(a.words) == 4 {
			return collectiveArgs{root: a.number(1)}
		}
		return collectiveArgs{root: a.optional(2), bytes: a.bytes(a.number(1), 4)}
	},
	"allgather": func(a *arguments) collectiveArgs { return collectiveArgs{bytes: a.toEach()} },
	"alltoall": func(a *arguments) collectiveArgs {
		return collectiveArgs{bytes: min(a.toEach(), maxCount/int64(a.worldSize)) * int64(a.worldSize)}
	},
	"gatherv": func(a *arguments) collectiveArgs {
		if n := a.worldSize; a.spansWorld(n+4, n+1, n+2) {
			return collectiveArgs{root: a.optional(n + 1), bytes: a.bytes(a.number(0), n+2)}
		}
		return collectiveArgs{notWorld: true}
	},
	"scatterv": func(a *arguments) collectiveArgs {
		if n := a.worldSize; a.spansWorld(n+4, n+1, n+2) {
			return collectiveArgs{root: a.optional(n + 1), bytes: a.bytes(a.number(n), n+3)}
		}
		return collectiveArgs{notWorld: true}
	},
	"allgatherv": func(a *arguments) collectiveArgs {
		if n := a.worldSize; a.spansWorld(n+3, n+1, 2*n+3) {
			return collectiveArgs{bytes: a.bytes(a.number(0), n+1)}
		}
		return collectiveArgs{notWorld: true}
	},
	"alltoallv": func(a *arguments) collectiveArgs {
		if n := a.worldSize; a.spansWorld(2*n+4, 2*n+2) {
			return collectiveArgs{bytes: a.bytes(a.sum(1, n), 2*n+2)}
		}
		return collectiveArgs{notWorld: true}
	},
	"reduce_scatter": func(a *arguments) collectiveArgs {
		if n := a.worldSize; a.spansWorld(n+2, n+1) {
			return collectiveArgs{bytes: a.bytes(a.sum(0, n), n+1)}
		}
		// MPI_Reduce_scatter_block is written with any number of zeros.
		return collectiveArgs{notWorld: a.sum(0, len(a.words)-1) > 0}
	},
}

// toEach returns the bytes that an allgather or alltoall sends to each member.
func (a *arguments) toEach() int64 {
	if len(a.words) == 3 {
		return a.bytes(a.number(0), 1)
	}
	return a.bytes(a.number(0), 2)
}

// spansWorld reports whether a line's length is one that vectors of all ranks give it.
func (a *arguments) spansWorld(traced int, typed ...int) bool {
	return len(a.words) == traced || !a.complete && slices.Contains(typed, len(a.words))
}

func reduction(a *arguments) collectiveArgs {
	return collectiveArgs{bytes: a.bytes(a.number(0), 2), uniform: true}
}

func (a *arguments) sum(from, n int) (total int) {
	for i := range n {
		total = min(total+max(a.number(from+i), 0), maxCount)
	}
	return total
}

// signature is a hash of what all members of a collective have in common.
func (s collectiveArgs) signature(a *action) uint32 {
	const spread = 0x9E3779B97F4A7C15
	hash := (uint64(a.number)<<32 | uint64(s.root)) * spread
	if s.uniform {
		hash = (hash ^ hash>>32 + uint64(s.bytes)) * spread
	}
	return uint32(hash >> 32)
}

// worldCollectives says which collectives are taken to be of all ranks. The
// format marks no communicator, so only those on which the ranks agree can be.
type worldCollectives struct {
	// uneven has the signatures that occur more often on some ranks than on others.
	uneven map[uint32]bool
	// agreed is how many of the others come in the same order on all ranks.
	agreed int
}

func alignCollectives(ranks []*rank) worldCollectives {
	if agreed, all := agreement(ranks, nil); all {
		return worldCollectives{agreed: agreed}
	}
	// A rank that ends early has too few collectives to compare, so it is left out unless all ranks do.
	finished := slices.DeleteFunc(slices.Clone(ranks), func(r *rank) bool { return !r.finalized })
	if len(finished) == 0 {
		finished = ranks
	}
	type tally struct{ each, ranks int }
	w, tallies := worldCollectives{uneven: map[uint32]bool{}}, map[uint32]tally{}
	for _, r := range finished {
		counts := map[uint32]int{}
		for _, signature := range r.collectives {
			counts[signature]++
		}
		for signature, n := range counts {
			t := tallies[signature]
			w.uneven[signature] = w.uneven[signature] || t.ranks > 0 && t.each != n
			tallies[signature] = tally{n, t.ranks + 1}
		}
	}
	for signature, t := range tallies {
		w.uneven[signature] = w.uneven[signature] || t.ranks < len(finished)
	}
	w.agreed, _ = agreement(ranks, w.uneven)
	return w
}

// agreement returns how far the ranks' collectives are the same, and whether that is to the end.
func agreement(ranks []*rank, ignored map[uint32]bool) (agreed int, all bool) {
	var longest []uint32
	limit := -1
	stopAt := func(i int) {
		if limit < 0 || i < limit {
			limit = i
		}
	}
	for _, r := range ranks {
		i := 0
		for _, signature := range r.collectives {
			switch {
			case ignored[signature]:
				continue
			case i == len(longest):
				longest = append(longest, signature)
			case longest[i] != signature:
				stopAt(i)
			}
			i++
		}
		if r.finalized {
			stopAt(i)
		}
	}
	if limit < 0 {
		limit = len(longest)
	}
	return limit, limit == len(longest)
}
