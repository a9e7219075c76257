package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// The three are one recording of react.py, at 20 samples a second.
func TestSamplesOfEachStoredFormat(t *testing.T) {
	folder := filepath.Join(sharedtest.Root(), "testdata", "sampled")
	rows := strings.Fields(string(must(os.ReadFile(filepath.Join(folder, "log-v2", "rank-1.samples")))))[1:]
	for _, name := range []string{"log-v2", "csv-v3", "sample-v3.tcz"} {
		run := must(ingest.Open(t.Context(), filepath.Join(folder, name)))
		samples, inChemistry := slices.Collect(run.Rank(1).Samples()), 0
		if len(samples) != len(rows) {
			t.Fatalf("%s has %d samples, want %d", name, len(samples), len(rows))
		}
		for i, s := range samples {
			if got := fmt.Sprintf("%d,%d,%d,%d,", s.Time, s.Thread, s.CPU, s.Delay); !strings.HasPrefix(rows[i], got) {
				t.Errorf("%s has %s, want %s", name, got, rows[i])
			}
			if strings.HasSuffix(fmt.Sprint(run.Frames(s.Stack)), "chemistry, react.py:13 <module>, react.py:20]") {
				inChemistry++
			}
		}
		barrier := run.Frames(run.Rank(0).Site(1))
		if root := barrier[len(barrier)-1]; inChemistry < len(rows)/2 || !root.Root || root.String() != "<module>, react.py:22" {
			t.Errorf("%s has %d samples in chemistry, and the barrier is at %v", name, inChemistry, barrier)
		}

		window := trace.Selection{Ranks: trace.NewRankSet(1), From: time.Second, Until: 1500 * time.Millisecond}
		part := must(ingest.Open(t.Context(), filepath.Join(folder, name), ingest.Select(window)))
		r := part.Rank(1)
		want := slices.DeleteFunc(samples, func(s trace.Sample) bool { return s.Time < r.Event(0).Start || s.Time > r.Event(r.Len()-1).End })
		if got := slices.Collect(r.Samples()); len(want) == 0 || !slices.Equal(got, want) || part.Rank(0).HasSamples() {
			t.Errorf("a part of %s has %v, want %v", name, got, want)
		}
	}
}

const samplesHeader = "time_ns,thread,cpu_ns,delay_ns,stack\n"

func withSamples(table string) files {
	return files{"rank-0.csv": []byte("function,start,end\ninit,0,1\nfinalize,2,3\n"), "rank-0.samples": []byte(table)}
}

func TestDamagedSamples(t *testing.T) {
	for table, want := range map[string]string{
		samplesHeader + "5,0,1,0,\n6,0":         "rank-0.samples is cut off",
		samplesHeader + "5,0,1e3,0,\n6,0,1,0,":  `rank-0.samples: line 2: cpu_ns is "1e3", and not a whole number`,
		samplesHeader + "5,-1,1,0,\n6,0,1,0,":   "line 2: the sample's thread, -1, is outside",
		samplesHeader + "5,0,1,0,f\n6,0,1,0,":   `line 2: the sample's stack, "f", must start with sample@`,
		"time,thread\n5,0,1,0,\n":               `line 1: the header is "time,thread", and must be`,
		samplesHeader + "5,0,1,0,,\n6,0,1,0,\n": "line 2: the row has 6 cells",
	} {
		run, err := ingest.Open(t.Context(), withSamples(table).save(t, t.TempDir()))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(run.Notes())
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDamagedTreesOfStacks(t *testing.T) {
	deep := `[0,0]`
	for i := range 9000 {
		deep += fmt.Sprintf(",[0,%d]", i+1)
	}
	sites := `"":{}`
	for i := range 9000 {
		sites += fmt.Sprintf(`,"%d":{"caller":%[1]d}`, i)
	}
	for manifest, want := range map[string]string{
		`{"frames":[{}],"stacks":[[0,1]]}`:                                "a caller that does not come before it",
		`{"frames":[{}],"stacks":[[1,0]]}`:                                "a frame that is not listed",
		`{"sites":{"a":{"caller":1}}}`:                                    "a stack is used that",
		`{"frames":[{}],"stacks":[` + deep + `],"sites":{` + sites + `}}`: "frames in all, and the limit is",
	} {
		run := withSamples(samplesHeader)
		run["trace.json"] = []byte(manifest)
		if _, err := ingest.Open(t.Context(), run.save(t, t.TempDir())); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzSamples(f *testing.F) {
	f.Add(samplesHeader+"1500000000,1,7,0,sample@1\n", `{"process":"","state":"ended"}
{"stack":"1","caller":"2","file":"/a/site-packages/b.py","function":"f","line":3}
{"stack":"2","root":true,"module":"app","offset":16}
`)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, table, meta string) {
		run := withSamples(table)
		run["rank-0.meta"], run[".module-0123456789abcdef"] = []byte(meta), []byte("app 1 1 /no/app\n")
		checkAnyInput(t, run.save(t, folder))
	})
}
