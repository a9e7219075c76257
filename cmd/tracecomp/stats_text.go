package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const (
	mostFunctions = 15
	mostPairs     = 8
)

func statsText(title string, isGraph bool, s *analyze.Stats) string {
	total := s.Total()
	var p page
	p.line("%s", title)
	traffic := ""
	if s.MessageBytes > 0 {
		traffic = " of " + words.Bytes(s.MessageBytes)
	}
	p.line("%s, %s%s", words.Count(total.Calls, "call"), words.Count(s.Messages, "message"), traffic)
	if s.UnmatchedSends+s.UnmatchedReceives > 0 {
		p.line("unmatched: %s, %s", words.Count(s.UnmatchedSends, "send"), words.Count(s.UnmatchedReceives, "receive"))
	}
	if files := s.FileBytes; files.Read > 0 || files.Written > 0 {
		p.line("files: %s read, %s written", words.Bytes(files.Read), words.Bytes(files.Written))
	}
	p.table(functionRows(s))
	p.table(pairRows(s.Pairs, "pair", "messages"))
	p.table(pairRows(s.OneSidedPairs, "one-sided pair", "calls"))
	p.table(pairRows(s.NeighborPairs, "neighbour pair", "blocks"))
	p.table(pairRows(s.AlltoallvPairs, "alltoallv pair", "blocks"))
	if len(s.Remarks) > 0 {
		p.line("")
	}
	for _, remark := range s.Remarks {
		p.line("%s", remark)
	}
	p.table(imbalanceRows(s))
	if total.Time > 0 && !isGraph {
		worst := slices.MaxFunc(s.PerRank, func(a, b analyze.RankStats) int { return cmp.Compare(a.LateSenders, b.LateSenders) })
		p.line("")
		if s.LateSenders == 0 {
			p.line("Late senders cost no time.")
		} else {
			p.line("Late senders cost %s, %s of the time in MPI; rank %d lost most, %s.",
				words.Duration(s.LateSenders), percent(s.LateSenders, timeInMPI(s)), worst.Rank, words.Duration(worst.LateSenders))
		}
	}
	if remark := s.Clocks.Remark(); remark != "" {
		p.paragraph("", remark)
	}
	p.table(sizeRows(s))
	return p.String()
}

// timeInMPI leaves out MPI_Init and MPI_Finalize, as the table of imbalance does.
func timeInMPI(s *analyze.Stats) (sum time.Duration) {
	for _, r := range s.PerRank {
		sum += r.Time
	}
	return sum
}

func percent[N int | time.Duration](part, whole N) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func functionRows(s *analyze.Stats) [][]string {
	functions := s.FunctionRows()
	if len(functions) > mostFunctions+1 {
		rest := analyze.FunctionRow{Title: words.Count(len(functions)-mostFunctions, "other")}
		for _, f := range functions[mostFunctions:] {
			rest.Calls, rest.Time, rest.Share = rest.Calls+f.Calls, rest.Time+f.Time, rest.Share+f.Share
			rest.Bytes = saturate.Add(rest.Bytes, f.Bytes)
		}
		functions = append(functions[:mostFunctions], rest)
	}
	rows, hasTimes := [][]string{{"Function", "calls", "bytes", "time", "share"}}, s.Total().Time > 0
	for _, f := range functions {
		row := []string{words.Shorten(f.Title, 44), words.Number(f.Calls), f.Size(), "", ""}
		if hasTimes {
			row[3] = words.Duration(f.Time)
		}
		if f.Share > 0 {
			row[4] = fmt.Sprintf("%.1f%%", 100*f.Share)
		}
		rows = append(rows, row)
	}
	return rows
}

func bytesIfAny(n int64) string {
	if n == 0 {
		return ""
	}
	return words.Bytes(n)
}

func pairRows(pairs []analyze.Pair, noun, counted string) [][]string {
	pairs = slices.Clone(pairs)
	slices.SortStableFunc(pairs, func(a, b analyze.Pair) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), b.Messages-a.Messages) })
	rows := [][]string{{"Heaviest of " + words.Count(len(pairs), noun), counted, "bytes"}}
	for _, p := range pairs[:min(len(pairs), mostPairs)] {
		rows = append(rows, []string{fmt.Sprintf("%d → %d", p.Source, p.Dest), words.Number(p.Messages), bytesIfAny(p.Bytes)})
	}
	return rows
}

func imbalanceRows(s *analyze.Stats) [][]string {
	rows := [][]string{{"Imbalance", "least", "mean", "most", "on rank", "most/mean"}}
	add := func(name string, of func(analyze.RankStats) int64, spell func(int64) string) {
		byValue := func(a, b analyze.RankStats) int { return cmp.Compare(of(a), of(b)) }
		var sum float64
		for _, r := range s.PerRank {
			sum += float64(of(r))
		}
		if sum <= 0 || len(s.PerRank) < 2 {
			return
		}
		least, mean, most := slices.MinFunc(s.PerRank, byValue), sum/float64(len(s.PerRank)), slices.MaxFunc(s.PerRank, byValue)
		rows = append(rows, []string{
			name, spell(of(least)), spell(int64(mean + 0.5)), spell(of(most)), fmt.Sprint(most.Rank), fmt.Sprintf("%.2f", float64(of(most))/mean),
		})
	}
	add("calls", func(r analyze.RankStats) int64 { return int64(r.Calls) }, words.Number)
	add("bytes sent", func(r analyze.RankStats) int64 { return r.SentBytes }, words.Bytes)
	add("time in MPI", func(r analyze.RankStats) int64 { return int64(r.Time) }, func(n int64) string { return words.Duration(time.Duration(n)) })
	return rows
}

func sizeRows(s *analyze.Stats) [][]string {
	row := func(name string, size int) []string {
		return []string{name, words.Number(size), fmt.Sprintf("%.1f×", float64(s.Events)/float64(max(size, 1)))}
	}
	return [][]string{
		{"Size", "count", "smaller by"}, {"events", words.Number(s.Events), ""}, row("vertices", s.Vertices),
		row("condensed nodes", s.CondensedNodes), row("folded nodes, in "+words.Count(s.Lanes, "lane"), s.FoldedNodes),
	}
}
