package graphml

import (
	"strconv"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// id is a node's id. One such as "17" or "n17" is its number times idStep plus
// its letter. Any other is negative, and stands for an entry in a list of names.
type id int64

const (
	idStep    = 256
	maxDigits = 15
)

// numberedID reads an id of the usual form at text[at:]. If there is none, end is at.
func numberedID(text []byte, at int) (value id, end int) {
	start, letter := at, byte(0)
	if at < len(text) && isLetter(text[at]) {
		letter = text[at]
		start++
	}
	number, end := decimal.Digits(text, start)
	if digits := end - start; digits == 0 || digits > maxDigits || digits > 1 && text[start] == '0' {
		return 0, at
	}
	return id(number*idStep + int64(letter)), end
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
	if x.positions == nil && (node < 0 || node != x.first+id(x.count)*idStep) {
		x.positions = map[id]int32{}
		for i := range x.count {
			x.positions[x.first+id(i)*idStep] = i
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

func (x *index) find(node id) (int32, bool) {
	if x.positions != nil {
		position, ok := x.positions[node]
		return position, ok
	}
	distance := uint64(node - x.first)
	return int32(distance / idStep), distance%idStep == 0 && distance/idStep < uint64(x.count)
}

func (x *index) spell(node id) string {
	if node < 0 {
		return x.names[-node-1]
	}
	number := strconv.FormatInt(int64(node/idStep), 10)
	if letter := node % idStep; letter != 0 {
		return string(rune(letter)) + number
	}
	return number
}
