package graphml

import (
	"math"
	"unsafe"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// Each function here fills a stretch of a column from what a scan has found. Those that
// return a number stop at a value that the tokenizer must judge, and return how many came before it.

func (p *parser) textOf(value int64) []byte {
	start, end := halves(^value)
	return p.text[start:end]
}

func (p *parser) convertIDs(ids []int64, values *found, letter byte) {
	var signs int64
	for i, value := range values[:len(ids)] {
		ids[i], signs = int64(letter)<<letterShift|value, signs|value
	}
	for i := 0; signs < 0 && i < len(ids); i++ {
		if start, end := halves(^values[i]); values[i] < 0 {
			ids[i] = int64(p.id(p.text[start-int(min(letter, 1)) : end]))
		}
	}
}

func (p *parser) convertWholes(column []int64, values *found, f field) int {
	limit, offset := uint64(wholes[f].limit), wholes[f].offset
	for i, value := range values[:len(column)] {
		if uint64(value) <= limit {
			column[i] = value + offset
			continue
		}
		n := p.blank
		if value >= 0 || p.set(&n, f, p.textOf(value)) != nil || !n.fits(f) {
			return i
		}
		column[i] = n.stored(f)
	}
	return len(column)
}

func (p *parser) convertTimes(nanoseconds, bits []int64, values *found) int {
	clear(bits)
	for i, value := range values[:len(nanoseconds)] {
		if nanoseconds[i] = value; value >= 0 {
			continue
		}
		n := p.blank
		start, end := halves(^value)
		if seconds, isPlain := decimal.PlainFloat(p.text, start, end); isPlain {
			n.setSeconds(seconds)
		} else if p.set(&n, wallTime, p.text[start:end]) != nil {
			return i
		}
		if p.timed && !n.fits(wallTime) {
			return i
		}
		nanoseconds[i], bits[i] = n[wallTime], n[wallBits]
	}
	return len(nanoseconds)
}

// recentName caches the look-up of a name. Its first and last 8 bytes identify one of up to 16.
type recentName struct {
	head, tail uint64
	length     uint32 // that of no name, if this one is longer
	field      field
	value      int64
	text       []byte
}

const recentBits = 9

func (p *parser) convertNames(column []int64, values *found, f field) int {
	for i := p.recallNames(column, values[:len(column)], f); i < len(column); i += p.recallNames(column[i:], values[i:len(column)], f) {
		recent, head, tail := p.slotOf(values[i])
		name := p.textOf(values[i])
		if recent.field != f || string(recent.text) != string(name) {
			n := p.blank
			if p.set(&n, f, name) != nil || !n.fits(f) {
				return i
			}
			*recent = recentName{head, tail, uint32(len(name)), f, n[f], append(recent.text[:0], name...)}
			if len(name) > 2*decimal.WordSize {
				recent.length = math.MaxUint32
			}
		}
		column[i] = recent.value
		i++
	}
	return len(column)
}

// recallNames takes the short names that are in the cache, up to the first that is not. It makes no call, and so keeps all in registers.
func (p *parser) recallNames(column, values []int64, f field) int {
	for i, value := range values[:len(column)] {
		recent, head, tail := p.slotOf(value)
		if start, end := halves(^value); recent.head != head || recent.tail != tail || recent.length != uint32(end-start) || recent.field != f {
			return i
		}
		column[i] = recent.value
	}
	return len(column)
}

// slotOf needs no check of bounds: a start tag precedes each name, and two end tags follow it.
func (p *parser) slotOf(value int64) (recent *recentName, head, tail uint64) {
	text := unsafe.Pointer(unsafe.SliceData(p.text))
	head, tail = *(*uint64)(unsafe.Add(text, ^value>>32)), *(*uint64)(unsafe.Add(text, uint32(^value)-8))
	return &p.recent[(head*31+tail)*0x9e3779b97f4a7c15>>(64-recentBits)], head, tail
}
