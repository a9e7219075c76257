package csvtrace

import (
	"strings"

	"github.com/tracecomp/tracecomp/internal/decimal"
)

// A program's loops write the same rows again and again, but for their call
// numbers and times. So each plain row remembers the one that came after it,
// and the next time, that one needs only to be recognised.

const (
	mostHabits   = 2048
	longestHabit = 1024
	// A wrong guess costs as much as this many right ones save.
	missCost = 4
	// After a loss of patience, the next restRows rows are not remembered.
	patience = missCost * mostHabits
	restRows = 1 << 17
	// Nor are a file's first rows, so that a short one costs nothing.
	firstRows = 256
)

const varyingColumns columnSet = 1<<colCall | 1<<colStart | 1<<colEnd

// habit is a row without its varying cells.
type habit struct {
	row
	// fixed is the text before each varying cell, and after the last.
	fixed   []string
	varying []column
	next    *habit
}

// habits is those of one file.
type habits struct {
	byText     map[string]*habit
	last       *habit
	loss       int
	resting    int // rows
	start, end clock
	cells      []cell // the varying ones of the row that plainRow has just read
	key        []byte
}

type cell struct {
	column
	start, end int
}

// expectedRow is plainRow for the row that followed the last one before, and returns zero for any other.
func (h *habits) expectedRow(text []byte, r *row) int {
	if h.last == nil || h.last.next == nil {
		return 0
	}
	guess, at := h.last.next, 0
	*r = guess.row
	for i, fixed := range guess.fixed {
		start := at + len(fixed) // most are one separator, which is not worth a call
		if start > len(text) || len(fixed) > 0 && (text[at] != fixed[0] || len(fixed) > 1 && view(text[at:start]) != fixed) {
			return 0
		}
		if at = start; i == len(guess.varying) {
			break
		}
		switch guess.varying[i] {
		case colStart:
			r.Start, at = h.start.read(text, start)
		case colEnd:
			r.End, at = h.end.read(text, start)
		default:
			var n int64
			n, at = decimal.Digits(text, start)
			if r.call = uint64(n); at-start > decimal.MaxDigits {
				return 0
			}
		}
		if at == start {
			return 0
		}
	}
	h.last, h.loss = guess, max(h.loss-1, 0)
	return at
}

// learn takes in the row that plainRow has just read from text.
func (h *habits) learn(text []byte, r *row) {
	if h.loss += missCost; h.loss > patience {
		h.byText, h.last, h.loss, h.resting = nil, nil, 0, restRows
	}
	if h.resting > 0 {
		h.resting, h.loss = h.resting-1, 0
		return
	}
	at := 0
	h.key = h.key[:0]
	for _, c := range h.cells {
		h.key, at = append(append(h.key, text[at:c.start]...), 0), c.end
	}
	h.key = append(h.key, text[at:]...)
	known := h.byText[string(h.key)]
	if known == nil && len(h.byText) < mostHabits && len(text) <= longestHabit {
		if h.byText == nil {
			h.byText = map[string]*habit{}
		}
		key := string(h.key)
		known = &habit{row: *r, fixed: strings.Split(key, "\x00")}
		for _, c := range h.cells {
			known.varying = append(known.varying, c.column)
		}
		h.byText[key] = known
	}
	if h.last != nil {
		h.last.next = known
	}
	h.last = known
}
