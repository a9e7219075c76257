package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// FunctionRow is a line of the table of functions that people read.
type FunctionRow struct {
	FunctionStats
	// Title is the function, or words such as "MPI_Bcast on 4 ranks".
	Title string
	// Share is the row's part of the time in MPI. MPI_Init and MPI_Finalize have none, as in the profile and the outline.
	Share float64
}

// Size returns the bytes in words, or nothing if there are none. Those of a function that sends and receives are given apart.
func (f FunctionStats) Size() string {
	switch {
	case f.Bytes == 0:
		return ""
	case f.SentBytes > 0 && f.ReceivedBytes > 0 && f.Bytes == f.SentBytes+f.ReceivedBytes:
		return words.Bytes(f.SentBytes) + " out, " + words.Bytes(f.ReceivedBytes) + " in"
	}
	return words.Bytes(f.Bytes)
}

// FunctionRows returns Functions in their order, but a collective that is not only on the world has a row for each size
// of its communicators. On one rank it moves no bytes.
func (s *Stats) FunctionRows() (rows []FunctionRow) {
	for _, f := range s.Functions {
		rows = append(rows, s.rowsOf(f)...)
	}
	var all time.Duration
	for _, row := range rows {
		all += countedTime(&row)
	}
	for i := range rows {
		rows[i].Share = countedTime(&rows[i]).Seconds() / max(all, 1).Seconds()
	}
	slices.SortStableFunc(rows, func(a, b FunctionRow) int { return cmp.Or(cmp.Compare(b.Time, a.Time), b.Calls-a.Calls) })
	return rows
}

func countedTime(row *FunctionRow) time.Duration {
	if class := trace.Lookup(row.Function).Class; class == trace.ClassInit || class == trace.ClassFinalize {
		return 0
	}
	return row.Time
}

func (s *Stats) rowsOf(f FunctionStats) (rows []FunctionRow) {
	parts := slices.DeleteFunc(slices.Clone(s.Collectives), func(c CollectiveStats) bool { return c.Function != f.Function })
	if len(parts) == 0 || len(parts) == 1 && parts[0].Members == s.Ranks && s.Ranks > 1 {
		return []FunctionRow{{FunctionStats: f, Title: f.Function}}
	}
	// What is left are the calls for which the trace names no communicator.
	left := FunctionStats{Function: f.Function, Calls: f.Calls, Time: f.Time}
	for _, c := range parts {
		own := FunctionStats{Function: f.Function, Calls: c.Calls, Time: c.Time}
		if c.Members > 1 {
			own.Bytes = c.Bytes
		}
		rows = append(rows, FunctionRow{FunctionStats: own, Title: f.Function + " on " + words.Count(c.Members, "rank")})
		left.Calls, left.Time = left.Calls-c.Calls, left.Time-c.Time
	}
	if left.Calls > 0 {
		rows = append(rows, FunctionRow{FunctionStats: left, Title: f.Function})
	}
	return rows
}
