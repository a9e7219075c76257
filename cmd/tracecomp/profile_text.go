package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// These keep the text on one screen.
const (
	mostFindings  = 3
	mostWaitKinds = 4
	mostSites     = 5
	mostPathSites = 3
	callColumn    = 52
)

func profileText(title string, r *analyze.Performance) string {
	var p page
	e := r.Efficiency
	p.line("%s", title)
	p.paragraph("", fmt.Sprintf("Wall time %s. Parallel efficiency %s: load balance %s × serialisation %s × transfer %s.",
		words.Duration(r.Wall), words.Percent(e.Parallel), words.Percent(e.LoadBalance), words.Percent(e.Serialisation), words.Percent(e.Transfer)))
	p.line("%s", threadsText(r))
	p.passes(r)
	for _, remark := range r.Remarks {
		p.paragraph("", remark)
	}
	p.line("")
	if len(r.Findings) == 0 {
		p.line("No site holds the run up by 1%% or more.")
	}
	for i, f := range shownFindings(r.Findings) {
		p.paragraph(fmt.Sprintf("%d. ", i+1), f.Text)
	}
	p.table(waitRows(r))
	p.table(siteRows(r))
	p.table(sampledRows(r))
	p.table(pathRows(r))
	p.table(rankRows(r))
	if r.Functions == nil { // whose table takes this one's room
		p.table(messageSizeRows(r.MessageSizes))
	}
	return p.String()
}

// shownFindings returns the first few, and among them at least one that a longer run would repeat.
func shownFindings(all []analyze.Finding) []analyze.Finding {
	if i := slices.IndexFunc(all, func(f analyze.Finding) bool { return !f.InSetup }); i >= mostFindings {
		return append(slices.Clone(all[:mostFindings-1]), all[i])
	}
	return all[:min(len(all), mostFindings)]
}

// passes adds the main loop, with a chart of the time of its passes and one of their waiting on the same scale.
func (p *page) passes(r *analyze.Performance) {
	const width, longestName = 60, 40
	passes := r.Passes
	if passes == nil {
		return
	}
	loop := "The main loop"
	if passes.In != "" {
		loop += ", in " + narrowSite(words.Plain(passes.In), longestName, longestName) + ","
	}
	p.paragraph("", fmt.Sprintf("%s takes %s for %s, after %s of set-up.", loop, words.Duration(passes.Time()), words.Count(passes.Count, "pass"), words.Duration(r.Setup)))
	n := min(len(passes.Wall), width)
	walls, waits := make([]time.Duration, n), make([]time.Duration, n)
	for i := range n {
		first, end := i*len(passes.Wall)/n, (i+1)*len(passes.Wall)/n
		count := time.Duration(passes.Before(end) - passes.Before(first))
		walls[i] = sumOf(passes.Wall[first:end], itself) / count
		waits[i] = sumOf(passes.Wait[first:end], itself) / count / time.Duration(len(r.PerRank))
	}
	top := slices.Max(walls)
	p.line("  time     %s  up to %s a pass", chart(walls, top), words.Duration(top))
	p.line("  waiting  %s  up to %s a rank", chart(waits, top), words.Duration(slices.Max(waits)))
}

func chart(values []time.Duration, top time.Duration) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	var text []rune
	for _, value := range values {
		text = append(text, bars[min(len(bars)-1, int(float64(len(bars))*value.Seconds()/max(top, 1).Seconds()))])
	}
	return string(text)
}

func sumOf[T any](items []T, of func(T) time.Duration) (sum time.Duration) {
	for _, item := range items {
		sum += of(item)
	}
	return sum
}

func itself(d time.Duration) time.Duration { return d }

// allTime is the time of all ranks together, of which the tables give shares.
func allTime(r *analyze.Performance) time.Duration {
	return sumOf(r.PerRank, func(t analyze.RankTimes) time.Duration { return t.Work + t.InMPI })
}

func shareOf(part, whole time.Duration) string {
	return words.Percent(part.Seconds() / max(whole, 1).Seconds())
}

func durationIfAny(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return words.Duration(d)
}

// largestOn returns the rank with the largest value in a list by rank.
func largestOn(r *analyze.Performance, byRank []time.Duration) int {
	return r.Ranks[slices.Index(byRank, slices.Max(byRank))]
}

func waitRows(r *analyze.Performance) [][]string {
	totals := map[string]time.Duration{}
	for kind, byRank := range r.Waits {
		totals[kind] = sumOf(byRank, itself)
	}
	kinds := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return totals[kind] == 0 })
	all := sumOf(kinds, func(kind string) time.Duration { return totals[kind] })
	rows := [][]string{{"Waiting, " + words.Duration(all), "time", "of all time", "most on rank"}}
	for i, kind := range kinds {
		if i == mostWaitKinds && len(kinds) > i+1 {
			return append(rows, []string{words.Count(len(kinds)-i, "other kind"), words.Duration(all), shareOf(all, allTime(r)), ""})
		}
		all -= totals[kind]
		rows = append(rows, []string{
			strings.ReplaceAll(kind, "_", " "), words.Duration(totals[kind]), shareOf(totals[kind], allTime(r)), fmt.Sprint(largestOn(r, r.Waits[kind])),
		})
	}
	return rows
}

// callName returns a function and the text of its site, for a column.
func callName(function, siteText string) string {
	name := words.Shorten(strings.TrimPrefix(function, "MPI_"), callColumn/2)
	return strings.TrimSpace(name + "  " + words.ShortenSite(siteText, callColumn-len(name)-2))
}

func siteRows(r *analyze.Performance) [][]string {
	inMPI := sumOf(r.Sites, func(s analyze.Site) time.Duration { return s.Time })
	rows := [][]string{{"Dearest sites", "calls", "time", "of all", "of MPI", "waiting"}}
	for _, s := range r.Sites[:min(len(r.Sites), mostSites)] {
		if s.Time > 0 {
			rows = append(rows, []string{
				callName(s.Function, r.Trace().SiteText(s.Site)), words.Number(s.Calls), words.Duration(s.Time),
				shareOf(s.Time, allTime(r)), shareOf(s.Time, inMPI), durationIfAny(s.Wait),
			})
		}
	}
	return rows
}

func pathRows(r *analyze.Performance) [][]string {
	const longestRanks = 16
	path := r.CriticalPath
	work := sumOf(path.BySite, func(s analyze.SiteTime) time.Duration { return s.Work })
	rows := [][]string{{fmt.Sprintf("Critical path, %s, of which %s is work", words.Duration(path.Length), shareOf(work, path.Length)), "work before", "in call", "mostly ranks"}}
	for _, s := range path.BySite[:min(len(path.BySite), mostPathSites)] {
		ranks := s.Ranks
		if len(ranks) > longestRanks {
			set, _ := trace.ParseRankSet(ranks) // it is the text of one
			ranks = words.Count(set.Len(), "rank")
		}
		rows = append(rows, []string{callName(s.Function, r.Trace().SiteText(s.Site)), durationIfAny(s.Work), durationIfAny(s.Time - s.Work), ranks})
	}
	return rows
}

func rankRows(r *analyze.Performance) [][]string {
	rows := [][]string{{"Imbalance", "least", "mean", "most", "on rank"}}
	add := func(name string, of func(analyze.RankTimes) time.Duration) {
		sum := sumOf(r.PerRank, of)
		if sum == 0 || len(r.PerRank) < 2 {
			return
		}
		byValue := func(a, b analyze.RankTimes) int { return cmp.Compare(of(a), of(b)) }
		least, most := slices.MinFunc(r.PerRank, byValue), slices.MaxFunc(r.PerRank, byValue)
		mean := sum / time.Duration(len(r.PerRank))
		rows = append(rows, []string{name, words.Duration(of(least)), words.Duration(mean), words.Duration(of(most)), fmt.Sprint(most.Rank)})
	}
	add("work", func(t analyze.RankTimes) time.Duration { return t.Work })
	add("waiting", func(t analyze.RankTimes) time.Duration { return t.Wait })
	add("waiting caused", func(t analyze.RankTimes) time.Duration {
		position, _ := slices.BinarySearch(r.Ranks, t.Rank)
		return r.Blame.ByRank[position]
	})
	return rows
}

// messageSizeRows has a column for each factor of sixteen.
func messageSizeRows(classes []analyze.SizeClass) [][]string {
	names := []string{"0 B", "≤ 64 B", "≤ 1 KiB", "≤ 16 KiB", "≤ 256 KiB", "≤ 4 MiB", "larger"}
	limits := []int64{0, 1 << 6, 1 << 10, 1 << 14, 1 << 18, 1 << 22}
	merged := make([]analyze.SizeClass, len(names))
	for _, c := range classes {
		i, _ := slices.BinarySearch(limits, c.UpTo)
		merged[i].Messages += c.Messages
		merged[i].Bytes += c.Bytes
	}
	rows := [][]string{{"Message sizes"}, {"messages"}, {"bytes"}}
	for i, c := range merged {
		if c.Messages > 0 {
			rows = [][]string{append(rows[0], names[i]), append(rows[1], words.Number(c.Messages)), append(rows[2], bytesIfAny(c.Bytes))}
		}
	}
	if len(classes) == 0 || classes[len(classes)-1].UpTo == 0 {
		return nil
	}
	return rows
}
