package simgrid

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// dialect is how the whole trace is to be read.
type dialect struct {
	// old is that of SimGrid 3.19 and earlier: no tags, and waits that name no request.
	old bool
	// shifted means that waits count ranks from 1, as from SimGrid 3.20 to 3.29.
	shifted bool
}

// dialectEvidence is what a file says about the dialect.
type dialectEvidence struct {
	// oldAt and newAt name a line that only the one dialect can have.
	oldAt, newAt         *place
	oldSpelling, shifted bool
}

type place struct {
	file string
	line int
}

// survey finds a file's ranks and dialect.
func (f *file) survey(ctx context.Context) (dialectEvidence, error) {
	var e dialectEvidence
	f.ranks = map[int]*rank{}
	err := f.each(ctx, func(l *line) error {
		if f.ranks[l.rank] == nil {
			f.ranks[l.rank] = &rank{number: l.rank, file: f}
		}
		if l.action == nil {
			return nil
		}
		e.oldSpelling = e.oldSpelling || slices.Contains(oldSpellings, string(l.name))
		isMessage := l.action.Class == trace.ClassSend || l.action.Class == trace.ClassRecv
		at := &e.oldAt
		switch n := len(l.words); {
		case isMessage && n == 4:
			at = &e.newAt
		case namesRequest(l.action) && n == 3:
			a := arguments{line: l}
			from, to := a.number(0), a.number(1)
			e.shifted = e.shifted || a.number(2) >= 0 && from != l.rank && to != l.rank && (from == l.rank+1 || to == l.rank+1)
			at = &e.newAt
		case !l.open && (isMessage && n <= 2 || namesRequest(l.action) && n == 0):
		default:
			return nil
		}
		if *at == nil {
			*at = &place{f.name, l.number}
		}
		return nil
	})
	return e, err
}

func namesRequest(a *action) bool { return a.Name == "MPI_Wait" || a.Name == "MPI_Test" }

func decideDialect(files []dialectEvidence) (dialect, error) {
	var all dialectEvidence
	for _, e := range slices.Backward(files) {
		all = dialectEvidence{cmp.Or(e.oldAt, all.oldAt), cmp.Or(e.newAt, all.newAt), all.oldSpelling || e.oldSpelling, all.shifted || e.shifted}
	}
	if all.oldAt != nil && all.newAt != nil {
		cause := fmt.Errorf("this line lacks arguments, or is of SimGrid 3.19 while %s: line %d is of a later version", all.newAt.file, all.newAt.line)
		return dialect{}, inputerr.InFile(all.oldAt.file, inputerr.AtLine(all.oldAt.line, cause))
	}
	return dialect{old: all.oldAt != nil || all.oldSpelling && all.newAt == nil, shifted: all.shifted}, nil
}
