package graphml

import (
	"strconv"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// id is a node's id. One such as "17" or "n17" is its number, with
// its letter above that. Any other is negative, and stands for an entry in a list of names.
type id int64

const (
	letterShift = 56
	maxDigits   = 15
)

func (x id) letter() byte { return byte(x >> letterShift) }

// numberedID reads an id of the usual form.
func numberedID(text []byte) (value id, isNumbered bool) {
	if len(text) > 0 && isLetter(text[0]) {
		value, text = id(text[0])<<letterShift, text[1:]
	}
	number, end := decimal.Digits(text, 0)
	return value | id(number), end == len(text) && end > 0 && end <= maxDigits && (end == 1 || text[0] != '0')
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// index finds a node's position in the file by its id.
type index struct {
	count int32
	// As long as ids count up from first, there is no need for a map.
	first     id
	positions map[id]int32
	named     map[string]id
	names     []string
}

// globalID turns an id that is valid within a batch into one that is valid in the whole file.
func (x *index) globalID(local id, b *batch) id {
	if local >= 0 {
		return local
	}
	name := b.name(local)
	global, known := x.named[string(name)]
	if !known {
		if x.named == nil {
			x.named = map[string]id{}
		}
		x.names = append(x.names, string(name))
		global = id(-len(x.names))
		x.named[x.names[len(x.names)-1]] = global
	}
	return global
}

// add gives the next position to a node, and reports whether its id is new.
func (x *index) add(node id) bool {
	if x.count == 0 {
		x.first = node
	}
	if x.positions == nil && (node < 0 || node != x.first+id(x.count)) {
		x.positions = map[id]int32{}
		for i := range x.count {
			x.positions[x.first+id(i)] = i
		}
	}
	if x.positions != nil {
		if _, taken := x.positions[node]; taken {
			return false
		}
		x.positions[node] = x.count
	}
	x.count++
	return true
}

// addCounting is add for so many nodes whose ids count up, if they go on from those so far.
func (x *index) addCounting(first id, count int) bool {
	if x.count == 0 {
		x.first = first
	}
	goesOn := x.positions == nil && first >= 0 && first == x.first+id(x.count)
	if goesOn {
		x.count += int32(count)
	}
	return goesOn
}

func (x *index) find(node id) (int32, bool) {
	if x.positions != nil {
		position, ok := x.positions[node]
		return position, ok
	}
	distance := uint64(node - x.first)
	return int32(distance), distance < uint64(x.count)
}

func (x *index) findEdge(ends [2]id) (store.Edge, bool) {
	from, knowsFrom := x.find(ends[0])
	to, knowsTo := x.find(ends[1])
	return store.Edge{From: from, To: to}, knowsFrom && knowsTo
}

func (x *index) spell(node id) string {
	if node < 0 {
		return x.names[-node-1]
	}
	number := strconv.FormatInt(int64(node&(1<<letterShift-1)), 10)
	if letter := node.letter(); letter != 0 {
		return string(rune(letter)) + number
	}
	return number
}
