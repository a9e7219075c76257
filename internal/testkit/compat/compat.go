// Package compat compares an output with the release's. What the output merely adds, such as
// a JSON key or an attribute, is no difference, because it breaks no program that reads it.
package compat

import (
	"bytes"
	"fmt"
	"regexp"
)

// A Comparison returns an error that describes the first difference, or nil.
type Comparison func(release, current []byte) error

// Exact allows no addition.
func Exact(release, current []byte) error {
	return compareLines(release, current, func(line []byte) []byte { return line })
}

// Text allows added lines.
func Text(release, current []byte) error {
	number := 0
	for want := range bytes.Lines(release) {
		number++
		var got []byte
		for len(current) > 0 && !bytes.Equal(got, want) {
			got, current = cutLine(current)
		}
		if !bytes.Equal(got, want) {
			return fmt.Errorf("line %d is missing: %.200q", number, want)
		}
	}
	return nil
}

var (
	graphMLAttribute = regexp.MustCompile(`<key id=("\w+").*\n|<data key=("\w+")>[^<]*</data>`)
	dotAttribute     = regexp.MustCompile(`( \w+=)(?:"(?:[^"\\]|\\.)*"(?: \+ "(?:[^"\\]|\\.)*")*|[^ \]]*)`)
)

// GraphML allows added attributes.
func GraphML(release, current []byte) error {
	return compareWithoutAdded(release, current, graphMLAttribute)
}

// DOT allows added attributes.
func DOT(release, current []byte) error {
	return compareWithoutAdded(release, current, dotAttribute)
}

// compareWithoutAdded drops the attributes whose names the release's output never mentions.
// The one group of the pattern that takes part in a match is the name.
func compareWithoutAdded(release, current []byte, attribute *regexp.Regexp) error {
	released := map[string]bool{}
	dropIfAdded := func(match []byte) []byte {
		name := bytes.Join(attribute.FindSubmatch(match)[1:], nil)
		if _, seen := released[string(name)]; !seen {
			released[string(name)] = bytes.Contains(release, name)
		}
		if released[string(name)] {
			return match
		}
		return nil
	}
	return compareLines(release, current, func(line []byte) []byte { return attribute.ReplaceAllFunc(line, dropIfAdded) })
}

// compareLines calls withoutAdditions for each current line that is not the release's as it stands.
func compareLines(release, current []byte, withoutAdditions func(line []byte) []byte) error {
	for number := 1; len(release) > 0 || len(current) > 0; number++ {
		var want, got []byte
		want, release = cutLine(release)
		for len(got) == 0 && len(current) > 0 {
			got, current = cutLine(current)
			if !bytes.Equal(got, want) {
				got = withoutAdditions(got)
			}
		}
		if !bytes.Equal(got, want) {
			return describe(number, want, got)
		}
	}
	return nil
}

func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexByte(text, '\n') + 1
	if end == 0 {
		return text, nil
	}
	return text[:end], text[end:]
}

// describe quotes two lines from shortly before the place where they part.
func describe(number int, want, got []byte) error {
	const context = 50
	common := 0
	for common < min(len(want), len(got)) && want[common] == got[common] {
		common++
	}
	start := max(0, common-context)
	return fmt.Errorf("line %d was %.140q and is %.140q", number, want[start:], got[start:])
}
