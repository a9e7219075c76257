package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/trace"
)

// choice is a flag that takes one of some words, in any letter case.
type choice struct {
	words []string
	value *string
}

// addChoice adds a flag whose default is what value holds.
func addChoice(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{words, value}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(text string) error {
	*c.value = strings.ToLower(text)
	if !slices.Contains(c.words, *c.value) {
		return fmt.Errorf("choose from %s", strings.Join(c.words, ", "))
	}
	return nil
}

// parseWindow reads A:B, where either may be missing.
func parseWindow(text string) (from, until time.Duration, err error) {
	a, b, found := strings.Cut(text, ":")
	from, errFrom := parseTime(a)
	until, errUntil := parseTime(b)
	switch {
	case !found || errFrom != nil || errUntil != nil:
		return 0, 0, errors.New("write two times such as 1.5:2, 100ms:1s or :30")
	case strings.TrimSpace(b) != "" && until <= from:
		return 0, 0, errors.New("the window must end after it starts")
	case strings.TrimSpace(b) != "" && until == 0: // a Selection takes that for no bound
		return 0, 0, errors.New("a window cannot end at exactly 0; write 1ns or -1ns")
	}
	return from, until, nil
}

// parseTime reads seconds, or a time with a unit.
func parseTime(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		if strings.ContainsAny(text, "eE") {
			text = strconv.FormatFloat(seconds, 'f', -1, 64)
		}
		text += "s"
	}
	return time.ParseDuration(text)
}

// parseBetween reads MARKER:N:M, where M may be missing and the marker may have colons.
func parseBetween(text string) (trace.Between, error) {
	parts := strings.Split(text, ":")
	n := len(parts) - 2
	if n < 1 || parts[0] == "" && n == 1 {
		return trace.Between{}, errors.New("write a marker and two counts, such as MPI_Allreduce:10:11")
	}
	b := trace.Between{Marker: strings.Join(parts[:n], ":")}
	var errFirst, errLast error
	b.First, errFirst = strconv.Atoi(parts[n])
	if parts[n+1] != "" {
		b.Last, errLast = strconv.Atoi(parts[n+1])
	}
	if errFirst != nil || errLast != nil || b.First < 1 || parts[n+1] != "" && b.Last < b.First {
		return trace.Between{}, errors.New("the counts start at 1, and the second must not be less than the first")
	}
	return b, nil
}

// passRange is some passes of the main loop. A first of 0 means that none are asked for, and a last of 0 means all further ones.
type passRange struct{ first, last int }

// parsePasses reads A:B, where either may be missing. It also takes one pass, and A-B as a finding gives it.
func parsePasses(text string) (passRange, error) {
	a, b, isRange := strings.Cut(strings.Replace(strings.TrimSpace(text), "-", ":", 1), ":")
	if !isRange {
		b = a
	}
	first, errFirst := strconv.Atoi(cmp.Or(strings.TrimSpace(a), "1"))
	last, errLast := strconv.Atoi(cmp.Or(strings.TrimSpace(b), "0"))
	if errFirst != nil || errLast != nil || a+b == "" || strings.HasPrefix(text, "-") {
		return passRange{}, errors.New("write two passes such as 10:20, 10: or :20")
	}
	if first < 1 || b != "" && last < first {
		return passRange{}, errors.New("passes count from 1, and the second must not be less than the first")
	}
	return passRange{first, last}, nil
}
