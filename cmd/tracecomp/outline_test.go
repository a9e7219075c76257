package main

import (
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestOutlinesOfRealRunsFitOnAPage(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "traces/recorded/*.tcz") {
		o := tracetest.Must(compress.Outline(t.Context(), tracetest.Open(t, path)))
		page := outlineText("title", o, false)
		if lines := strings.Count(page, "\n"); lines > 60 {
			t.Errorf("%s takes %d lines", path, lines)
		}
		if strings.Contains(page, "_ZN") {
			t.Errorf("%s has mangled names:\n%s", path, page)
		}
		if lines := strings.Count(outlineText("title", o, true), "\n"); lines < o.Len() {
			t.Errorf("--all shows the %d steps of %s in %d lines", o.Len(), path, lines)
		}
	}
}
