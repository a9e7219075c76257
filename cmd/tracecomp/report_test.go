package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// walked is what testdata/walk_links.js returns.
type walked struct {
	Faults []string              `json:"faults"`
	Links  int                   `json:"links"`
	Rows   map[string][][]string `json:"rows"`
}

// printed returns what a command prints, with single spaces.
func printed(t *testing.T, arguments ...string) string {
	root, text := newRoot(), new(strings.Builder)
	root.SetArgs(arguments)
	root.SetOut(text)
	root.SetErr(text)
	_ = root.ExecuteContext(t.Context()) // a run that hangs or differs fails
	return regexp.MustCompile(" +").ReplaceAllString(text.String(), " ")
}

// agree checks that each line of a command's table is a row of the report's. The pattern's groups are the columns of that row.
func (w *walked) agree(t *testing.T, table, text, pattern string, columns ...int) {
	t.Helper()
	lines := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1)
	if len(lines) == 0 {
		t.Errorf("nothing is like %s in:\n%s", pattern, text)
	}
	for _, line := range lines {
		found := slices.ContainsFunc(w.Rows[table], func(row []string) bool {
			for i, column := range columns {
				if want := line[i+1]; want != "" && row[column] != want && (column > 0 || !strings.Contains(row[0], want)) && !strings.HasPrefix(row[column], want+" ") {
					return false
				}
			}
			return true
		})
		if !found {
			t.Errorf("the report's %s have no row for %q", table, line[0])
		}
	}
}

func TestEveryLinkOfAReportLeadsToWhatItNamesWithTheCommandsFigures(t *testing.T) {
	const duration, size = `([\d.]+ [mµn]?s)`, `([\d.]+ [kMG]?B)`
	tab, end, err := browser.Start(t.Context(), browser.Program(t, "chromium"))
	defer end()
	tracetest.Must(0, err)
	for name, inputs := range map[string][]string{
		"LAMMPS":   {"recorded/lammps-melt-4-box10.tcz"},
		"OpenFOAM": {"stacks/icofoam-4ranks-10steps.tcz"},
		"deadlock": nil,
		"diff":     {"dumpi/generated/amg2013_run0", "dumpi/generated/amg2013_run1"},
	} {
		t.Run(name, func(t *testing.T) {
			page, paths := filepath.Join(t.TempDir(), "report.html"), []string{"testdata/deadlock.csv"}
			for i, input := range inputs {
				paths = append(paths[:i], sharedtest.Path(t, "traces", input))
			}
			command := map[int]string{1: "check", 2: "diff"}[len(paths)]
			answer := printed(t, slices.Concat([]string{command, "-o", page}, paths)...)
			tracetest.Must(0, chromedp.Do(tab, chromedp.Navigate("file://"+page), browser.Settled()))
			w := tracetest.Must(browser.Await[walked](tab, string(tracetest.Must(os.ReadFile("testdata/walk_links.js")))))
			if t.Log(w.Links, " links"); len(w.Faults) > 0 || w.Links < 40 {
				t.Errorf("%d faults, such as:\n%s", len(w.Faults), strings.Join(w.Faults[:min(len(w.Faults), 8)], "\n"))
			}

			stats, profile := printed(t, "stats", paths[0]), printed(t, "profile", paths[0])
			w.agree(t, "functions", stats, `^(MPI_\w+(?: on \d+ ranks?)?) ([\d,]+) (?:(.*B(?: in)?) )?`+duration+`(?: (.*%))?$`, 0, 1, 2, 3, 4)
			w.agree(t, "pairs", stats, `^(\d+) → \d+ ([\d,]+)(?: `+size+`)?$`, 0, 1, 2)
			w.agree(t, "sites", profile, `^(\w+) (?:.* )?([\d,]+) `+duration+` \S+% \S+%(?: `+duration+`)?$`, 0, 1, 4, 5)
			w.agree(t, "waits", profile, `^([a-z ]+) `+duration+` (\S+%) \d+$`, 0, 1, 2)
			w.agree(t, "ranks", profile, `^work .* `+duration+` (\d+)$`, 1, 0)
			w.agree(t, "outline", printed(t, "outline", "--all", paths[0]), `^ ?(loop ×[\d,-]+) ([\d,]+) `+size+` (\S+%) (\S+%) (\S+%) \S+% `, 0, 1, 2, 3, 4, 5)
			switch name {
			case "deadlock":
				w.agree(t, "stuck", answer, `^ (rank \d+) in .*, waiting for (.*)$`, 0, 2)
			case "diff":
				w.agree(t, "origins", answer, `^ (rank \d+, vertex \d+): .*\n A: (.*)\n B: (.*)$`, 0, 1, 2)
			}
		})
	}
}
