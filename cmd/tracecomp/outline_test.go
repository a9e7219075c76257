package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestOutlinesOfRealRunsFitOnAPage(t *testing.T) {
	for _, path := range slices.Concat(sharedtest.Glob(t, "traces/recorded/*.tcz"), sharedtest.Glob(t, "traces/stacks/*-4ranks*.tcz")) {
		o := tracetest.Must(compress.Outline(t.Context(), tracetest.Open(t, path)))
		page := outlineText("title", o, false)
		if lines := strings.Count(page, "\n"); lines > 60 {
			t.Errorf("%s takes %d lines", path, lines)
		}
		for line := range strings.Lines(page) {
			if width := columns.StringWidth(strings.TrimSpace(line)); width > 120 {
				t.Errorf("%s has a line of %d columns", path, width)
			}
		}
		if strings.Contains(page, "Loops are inferred") == o.FromStacks() {
			t.Errorf("%s does not say where its loops are from", path)
		}
		if strings.Contains(page, "_ZN") {
			t.Errorf("%s has mangled names:\n%s", path, page)
		}
		if lines := strings.Count(outlineText("title", o, true), "\n"); lines < o.Len() {
			t.Errorf("--all shows the %d steps of %s in %d lines", o.Len(), path, lines)
		}
	}
}

// Meep calls fields::step 200 times in a row, and some of the stacks are cut short of it.
func TestBetweenCountsEachEntry(t *testing.T) {
	path := sharedtest.Path(t, "traces/stacks/meep-4ranks.tcz")
	for _, marker := range []string{"meep::fields::step", "fields::step"} {
		if got := uncut.run(t, "outline --between "+marker+":10:20", path); !strings.Contains(got, "Main loop ×10.") {
			t.Error(got)
		}
	}
	if got := uncut.run(t, "stats --between meep::fields::step:300:", path); !strings.Contains(got, "occurs 200 times") {
		t.Error(got)
	}
}
