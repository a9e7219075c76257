package csvtrace

import (
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// A program's loops write the same rows again and again, but for their call
// numbers and times. So the cache remembers which row followed which. When a row
// comes again, the text after it is compared with its old successor and not parsed.
// On the inputs of the ingest benchmarks, this saves a third or more of the instructions.

const (
	maxCachedRows   = 2048
	maxCachedLength = 1024
	// A miss costs as much time as this many hits save.
	missCost = 4
	// When the misses have cost more than maxLoss, the cache is emptied and skips pauseRows rows.
	maxLoss   = missCost * maxCachedRows
	pauseRows = 1 << 17
	// It also skips a file's first rows, so that a short file pays nothing for it.
	firstRows = 256
)

const varyingColumns columnSet = 1<<colCall | 1<<colStart | 1<<colEnd

// cachedRow is a row without the cells that vary from pass to pass.
type cachedRow struct {
	row
	// fixed is the text before each varying cell, and after the last.
	fixed   []string
	varying []column
	next    *cachedRow
	known   knownForm
}

// knownForm is that of a cached row, with those of its fields that depend on the rows before it.
type knownForm struct {
	form      trace.Form
	kind      trace.Kind
	continues bool
	comm      string
}

// formOf returns the form for an event of the row.
func (k *knownForm) formOf(e *trace.Event) *trace.Form {
	if e.Kind != k.kind || e.Continues != k.continues || e.Comm != k.comm {
		*k = knownForm{kind: e.Kind, continues: e.Continues, comm: e.Comm}
	}
	return &k.form
}

// rowCache holds the rows of one file, each with the row that followed it last time.
type rowCache struct {
	byText map[string]*cachedRow
	last   *cachedRow
	loss   int    // what misses have cost, less what hits have saved
	paused int    // the rows still to be skipped
	cells  []cell // the varying cells of the row that plainRow has just read
	key    []byte
}

type cell struct {
	column
	start, end int
}

// expectedRow reads the next row if it is the one that the cache predicts, and returns
// its length as plainRow does. It returns zero for any other row.
func (rc *rowCache) expectedRow(text []byte, r *row) int {
	if rc.last == nil || rc.last.next == nil {
		return 0
	}
	guess, at := rc.last.next, 0
	*r = guess.row
	r.known = &guess.known
	for i, fixed := range guess.fixed {
		start := at + len(fixed) // most are one separator, which is not worth a call
		if start > len(text) || len(fixed) > 0 && (text[at] != fixed[0] || len(fixed) > 1 && view(text[at:start]) != fixed) {
			return 0
		}
		at = start
		if i == len(guess.varying) {
			break
		}
		switch guess.varying[i] {
		case colStart:
			r.Start, at = plainSeconds(text, start)
		case colEnd:
			r.End, at = plainSeconds(text, start)
		default:
			var n int64
			n, at = decimal.Digits(text, start)
			r.call = uint64(n)
			if at-start > decimal.MaxDigits {
				return 0
			}
		}
		if at == start {
			return 0
		}
	}
	rc.last, rc.loss = guess, max(rc.loss-1, 0)
	return at
}

// remember caches the row that plainRow has just read from text.
func (rc *rowCache) remember(text []byte, r *row) {
	rc.loss += missCost
	if rc.loss > maxLoss {
		rc.byText, rc.last, rc.loss, rc.paused = nil, nil, 0, pauseRows
	}
	if rc.paused > 0 {
		rc.paused, rc.loss = rc.paused-1, 0
		return
	}
	at := 0
	rc.key = rc.key[:0]
	for _, c := range rc.cells {
		rc.key, at = append(append(rc.key, text[at:c.start]...), 0), c.end
	}
	rc.key = append(rc.key, text[at:]...)
	known := rc.byText[string(rc.key)]
	if known == nil && len(rc.byText) < maxCachedRows && len(text) <= maxCachedLength {
		if rc.byText == nil {
			rc.byText = map[string]*cachedRow{}
		}
		key := string(rc.key)
		known = &cachedRow{row: *r, fixed: strings.Split(key, "\x00")}
		for _, c := range rc.cells {
			known.varying = append(known.varying, c.column)
		}
		rc.byText[key] = known
	}
	if rc.last != nil {
		rc.last.next = known
	}
	rc.last = known
}
