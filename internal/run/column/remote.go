package column

import "github.com/tracecomp/tracecomp/internal/run/spool"

// Layout is what another process must know of a sealed table to read it.
type Layout struct {
	Rows      int
	Used      uint16
	Lengths   [Fields]uint8
	PageSizes []int32
}

// Layout returns that of a sealed table.
func (t *Table) Layout() Layout {
	l := Layout{Rows: t.rows, Used: t.used, Lengths: t.lengths}
	for _, p := range t.pages {
		l.PageSizes = append(l.PageSizes, p.Size())
	}
	return l
}

// Pages returns those of a sealed table.
func (t *Table) Pages() spool.Pages { return t.pages }

// Remote returns a table that another process has.
func Remote(cache *spool.Cache, l Layout, fetch spool.Fetch) Table {
	return Table{pages: cache.Remote(l.PageSizes, fetch), rows: l.Rows, used: l.Used, lengths: l.Lengths, cache: cache}
}

// Rewrite passes each value of some fields of a sealed table through a function.
func (t *Table) Rewrite(changes map[int]func(int64) int64) {
	rewritten := Table{cache: t.cache}
	var columns Columns
	for f := range Fields {
		if t.Used(f) || changes[f] != nil {
			columns[f] = make([]int64, blockRows)
		}
	}
	for first := 0; first < t.rows; first += blockRows {
		for f, room := range columns {
			if room == nil {
				continue
			}
			values := t.Read(f, first, t.rows, (*Run)(room))
			for i, change := 0, changes[f]; change != nil && i < len(values); i++ {
				values[i] = change(values[i])
			}
		}
		rewritten.AddColumns(&columns, 0, min(blockRows, t.rows-first))
	}
	rewritten.Seal()
	*t = rewritten
}
