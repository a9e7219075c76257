package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// parseTolerance reads a percentage. A bare number could be meant as one or as a fraction, so only 0 may lack the sign.
func parseTolerance(text string) (float64, bool) {
	number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	return percent / 100, err == nil && percent >= 0 && !math.IsInf(percent, 0) && (hasSign || percent == 0)
}

func (d *diffCommand) comparePatterns(paths []string) (bool, error) {
	tolerance, valid := parseTolerance(d.tolerance)
	switch {
	case !valid:
		return false, usageError(d.Command, "--tolerance takes a percentage with its sign, such as 5%%, and got %q", d.tolerance)
	case len(paths) > 2 || d.matrix || d.out.path != "" || d.out.format != "":
		return false, usageError(d.Command, "--pattern compares two runs, and prints text or --json")
	}
	runs, err := d.loadPair(paths)
	if err != nil {
		return false, err
	}
	moved, err := stage(d.Command, "comparing", func(ctx context.Context) (*analyze.PatternDifference, error) {
		return analyze.DiffPattern(ctx, runs[0], runs[1], tolerance)
	})
	if err != nil {
		return false, err
	}
	return moved.Identical, d.print(moved, func() string {
		var p page
		names := inputNames(paths)
		p.line("A: %s", describeInput(names[0], runs[0].Trace()))
		p.line("B: %s", describeInput(names[1], runs[1].Trace()))
		p.patternDifference(moved)
		return p.String()
	})
}

func (p *page) patternDifference(d *analyze.PatternDifference) {
	within := ""
	if d.Tolerance > 0 {
		within = fmt.Sprintf(", to within %.4g%%", 100*d.Tolerance)
	}
	switch {
	case d.Identical:
		p.line("The runs communicate the same%s.", within)
	case d.WorldSizes[0] != d.WorldSizes[1]:
		p.line("The runs have different numbers of ranks.")
	default:
		p.line("The runs do not communicate the same%s.", within)
	}
	p.line("  messages          %s", describeMove(d.Messages, "message"))
	p.line("  collectives       %s", describeMove(d.CollectiveCalls, "call"))
	pair := func(noun string) func(analyze.PairMove) {
		return func(m analyze.PairMove) {
			p.line("  %-16s  %s", fmt.Sprintf("%d to %d", m.Source, m.Dest), describeMove(m.Move, noun))
		}
	}
	each(p, "Pairs of ranks that moved, the largest move first:", d.Pairs, pair("message"))
	each(p, "One-sided traffic that moved:", d.OneSidedPairs, pair("call"))
	each(p, "Collectives that moved:", d.Collectives, func(m analyze.CallMove) { p.line("  %-16s  %s", m.Function, describeMove(m.Move, "call")) })
	each(p, "Sites that moved:", d.Sites, func(m analyze.CallMove) {
		p.line("  %s", atSite(m.Function, cmp.Or(m.Source, m.Site)))
		p.line("  %-16s  %s", "", describeMove(m.Move, "call"))
	})
	p.notCompared(d.NotCompared, "")
}

func (p *page) notCompared(things []string, advice string) {
	p.line("")
	p.line("Not compared: %s.%s", english.WordSeries(things, "and"), advice)
}

// describeMove returns words such as "20 messages, 1,000 → 2,000 bytes (+100%)".
func describeMove(m analyze.Move, noun string) string {
	return describeChange(m.A.Count, m.B.Count, noun) + ", " + describeChange(m.A.Bytes, m.B.Bytes, "byte")
}

func describeChange(a, b int64, noun string) string {
	if a == b {
		return words.Count(a, noun)
	}
	text := words.Number(a) + " → " + words.Count(b, noun)
	if a == 0 {
		return text
	}
	percent := 100 * float64(b-a) / float64(a)
	if math.Abs(percent) < 10 {
		return text + fmt.Sprintf(" (%+.2g%%)", percent)
	}
	return text + fmt.Sprintf(" (%+.0f%%)", percent)
}
