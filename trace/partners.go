package trace

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Partner is a world rank, and the block that one call sends to it or receives from it.
type Partner struct {
	Rank  int
	Bytes int64
	// More counts the ranks after Rank that each have such a block too.
	More int
	// Type is the block's type signature, if the call has one for each partner, as MPI_Alltoallw does.
	Type string
}

// Partners is one side of a collective. It is nil if it is not known, and empty but not nil if there are none.
// An element may stand for a range of ranks, so use All to visit each.
type Partners []Partner

// All yields a Partner for each rank that a world of some size has, with no More.
func (list Partners) All(worldSize int) iter.Seq[Partner] {
	return func(yield func(Partner) bool) {
		for _, p := range list {
			for rank := p.Rank; rank <= p.Rank+p.More && rank < worldSize; rank++ {
				if !yield(Partner{Rank: rank, Bytes: p.Bytes, Type: p.Type}) {
					return
				}
			}
		}
	}
}

// BytesOf returns the size of a rank's first block, or 0 if it has none.
func (list Partners) BytesOf(rank int) int64 {
	for _, p := range list {
		if p.Rank <= rank && rank <= p.Rank+p.More {
			return p.Bytes
		}
	}
	return 0
}

const noPartners = "none"

// String returns the list as it stands in Arguments, such as "0-3:64/8:16".
func (list Partners) String() string {
	if list != nil && len(list) == 0 {
		return noPartners
	}
	items := make([]string, len(list))
	for i, p := range list {
		items[i] = fmt.Sprintf("%s:%d", RankRange(p.Rank, p.Rank+p.More), p.Bytes)
		if p.Type != "" {
			items[i] += ":" + p.Type
		}
	}
	return strings.Join(items, "/")
}

func parsePartners(text string) (Partners, error) {
	if text == noPartners {
		return Partners{}, nil
	}
	list := make(Partners, 0, strings.Count(text, "/")+1)
	for item := range strings.SplitSeq(text, "/") {
		ranks, block, _ := strings.Cut(item, ":")
		bytesText, signature, _ := strings.Cut(block, ":")
		firstText, lastText, isRange := strings.Cut(ranks, "-")
		if !isRange {
			lastText = firstText
		}
		first, errFirst := strconv.Atoi(firstText)
		last, errLast := strconv.Atoi(lastText)
		bytes, errBytes := strconv.ParseInt(bytesText, 10, 64)
		if cmp.Or(errFirst, errLast, errBytes, checkRank("rank", last)) != nil || last < first || bytes < 0 {
			return nil, fmt.Errorf("%.40q is not a rank or a range with its bytes, such as 3:64 or 0-7:64", item)
		}
		list = append(list, Partner{Rank: first, Bytes: bytes, More: last - first, Type: signature})
	}
	return list, nil
}

// Operation returns the function that says what an event does. That is the event's own, except where it
// starts a persistent operation that its Arguments name. Then it is the blocking form of that operation.
func (r *Rank) Operation(i int) *Function {
	f := r.Function(i)
	if f.Class == ClassStart {
		return cmp.Or(r.parsedArguments(i).persistent, f)
	}
	return f
}

// Neighbors returns the partners of an event if it is a neighbourhood collective, and otherwise nil.
func (r *Rank) Neighbors(i int) (to, from Partners) {
	// A persistent collective that lists partners and does not name its function is of this kind.
	if f := r.Operation(i); f.Class == ClassCollective && !f.Neighbors {
		return nil, nil
	}
	a := r.Arguments(i)
	return a.To, a.From
}
