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
	// As long as the ids count up from first, they need no look-up.
	first     id
	scattered bool
	// The rest have positions plus one. listed has those of the numbers with first's letter that it has room for.
	listed, ofNames []int32
	mostListed      uint64
	others          map[id]int32
	named           map[string]id
	names           []string
}

// place returns where the position of an id is listed, or nil if that is among the others.
func (x *index) place(node id) *int32 {
	number := uint64(node - id(x.first.letter())<<letterShift)
	switch {
	case node < 0:
		return &x.ofNames[-node-1]
	case number >= x.mostListed:
		return nil
	case number >= uint64(len(x.listed)):
		x.listed = append(x.listed, make([]int32, int(number)+1-len(x.listed))...)
	}
	return &x.listed[number]
}

func (x *index) put(node id, position int32) {
	if place := x.place(node); place != nil {
		*place = position + 1
		return
	}
	if x.others == nil {
		x.others = map[id]int32{}
	}
	x.others[node] = position + 1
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
		x.names, x.ofNames = append(x.names, string(name)), append(x.ofNames, 0)
		global = id(-len(x.names))
		x.named[x.names[len(x.names)-1]] = global
	}
	return global
}

// add gives the next position to a node, and reports whether its id is new.
func (x *index) add(node id) bool {
	if x.addCounting(node, 1) {
		return true
	}
	for i := int32(0); !x.scattered && i < x.count; i++ {
		x.put(x.first+id(i), i)
	}
	x.scattered = true
	if _, taken := x.find(node); taken {
		return false
	}
	x.put(node, x.count)
	x.count++
	return true
}

// addCounting is add for so many nodes whose ids count up, if they go on from those so far.
func (x *index) addCounting(first id, count int) bool {
	if x.count == 0 {
		x.first = max(first, 0)
	}
	goesOn := !x.scattered && first >= 0 && first == x.first+id(x.count)
	if goesOn {
		x.count += int32(count)
	}
	return goesOn
}

func (x *index) find(node id) (int32, bool) {
	if !x.scattered {
		distance := uint64(node - x.first)
		return int32(distance), distance < uint64(x.count)
	}
	if place := x.place(node); place != nil {
		return *place - 1, *place > 0
	}
	return x.others[node] - 1, x.others[node] > 0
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
