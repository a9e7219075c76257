// Package csvtrace reads the CSV trace format, as programs, people and spreadsheets write it.
package csvtrace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/symbols"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is the CSV trace format.
var Format = source.Format{Name: "CSV", Recognise: recognise, Read: read, Divides: true}

var (
	tableName  = regexp.MustCompile(`(?i)\.(csv|tsv|txt)(\.gz|\.zst)?$`)
	lastNumber = regexp.MustCompile(`(\d+)\D*$`)
)

func recognise(in *source.Input) bool {
	if !in.IsFolder() {
		_, found := findHeader(in.Text.Head)
		return found || filepath.Base(in.Path) == source.ManifestName
	}
	return slices.ContainsFunc(in.Files, func(name string) bool {
		return name == source.ManifestName || isRankFile(name) || tableName.MatchString(name) && hasHeader(in.Join(name))
	})
}

// isRankFile reports whether a file's name alone says that it belongs to the trace.
func isRankFile(name string) bool {
	return tableName.MatchString(name) && lastNumber.MatchString(name) && strings.Contains(strings.ToLower(name), ".csv")
}

func hasHeader(path string) bool {
	text, err := source.OpenText(path)
	if err != nil {
		return false
	}
	defer text.Close()
	_, found := findHeader(text.Head)
	return found
}

// run is what the files of one trace share.
type run struct {
	builder   *trace.Builder
	horizon   *source.Horizon
	functions intern.Table[trace.Function]
	comms     intern.Table[string]
	sites     intern.Table[string]
	texts     intern.Table[string] // of arguments and of entries
	mu        sync.Mutex
	owners    map[int]string  // the file of each rank
	clashed   bool            // two files have had one rank
	unknown   map[string]bool // the columns that are not read
}

func newRun(b *trace.Builder) *run {
	r := &run{builder: b, owners: map[int]string{}, unknown: map[string]bool{}}
	r.functions.Derive, r.comms.Derive = functionNamed, commNamed
	r.sites.Derive, r.texts.Derive = csvtext.Unguard, csvtext.Unguard
	return r
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	if !in.IsFolder() && filepath.Base(in.Path) == source.ManifestName {
		folder, err := source.Open(filepath.Dir(in.Path))
		if err != nil {
			return err
		}
		folder.Partition = in.Partition
		in = folder
	}
	r := newRun(b)
	err := r.readFiles(ctx, in)
	if r.clashed && pool.Jobs(ctx) > 1 {
		// Which of two files gets a rank depends on timing. One job finds the error that is the same each time.
		again := b.Selection().NewBuilder()
		store.Of(again).Cache = store.Of(b).Cache
		err = cmp.Or(newRun(again).readFiles(pool.WithJobs(ctx, 1), in), err)
	}
	if err != nil {
		return err
	}
	r.remarkOnUnknown(in.Partition.Team)
	return nil
}

func (r *run) readFiles(ctx context.Context, in *source.Input) error {
	b := r.builder
	if !in.IsFolder() {
		if !in.Partition.IsWhole() {
			return fmt.Errorf("%s: one CSV file cannot be divided among processes; tracecomp convert makes a file for each rank", in.Path)
		}
		if !in.Stream {
			if err := source.LoadManifest(filepath.Dir(in.Path), b); err != nil {
				return err
			}
		}
		progress.From(ctx).Expect(in.Text.Size, progress.Bytes)
		return r.readFile(ctx, new(buffers), in)
	}
	if err := source.LoadManifest(in.Path, b); err != nil {
		return err
	}
	r.horizon = source.FindHorizon(in, b)
	unfinished := symbols.Open(in.Path, b)
	if unfinished != nil {
		r.sites.Derive = func(cell string) string {
			unfinished.Define(csvtext.Unguard(cell))
			return csvtext.Unguard(cell)
		}
	}
	names := slices.DeleteFunc(slices.Clone(in.Files), func(name string) bool {
		return !tableName.MatchString(name) || strings.HasPrefix(name, "~$") // a spreadsheet's lock file
	})
	names = ownFiles(in, names)
	source.ExpectFiles(ctx, in, names)
	err := pool.EachWith(ctx, len(names), func(scratch *buffers, i int) error {
		file, err := source.Open(in.Join(names[i]))
		if err != nil {
			return err
		}
		defer file.Close()
		if !isRankFile(names[i]) && !recognise(file) {
			kind := trace.NoteSkipped
			if rankInName(names[i]) != trace.AnyPeer && !strings.Contains(strings.ToLower(names[i]), ".txt") {
				kind = trace.NoteRemark // it may be a rank's table, where a .txt is more likely a job's output
			}
			b.Note(trace.Note{Kind: kind, Rank: trace.AnyPeer, Text: fmt.Sprintf("%s has no column \"function\" and was not read", names[i])})
			return nil
		}
		unfinished.ReadStacks(rankInName(names[i]))
		defer rankmeta.NoteRank(in.Path, rankInName(names[i]), b, unfinished.Define)
		return r.readFile(ctx, scratch, file)
	})
	if err != nil {
		return err
	}
	return source.ReadSamples(ctx, in, b, unfinished)
}

// ownFiles returns those that this process is to read.
func ownFiles(in *source.Input, names []string) []string {
	if !in.Partition.IsWhole() {
		ranks := map[string]int{}
		for _, name := range names {
			ranks[name] = rankInName(name)
		}
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	}
	return partition.Of(in.Partition, names, func(name string) int64 { return source.SizeOf(in.Join(name)) })
}

// rankInName returns the last number in a file's name, or trace.AnyPeer.
func rankInName(path string) int {
	found := lastNumber.FindStringSubmatch(filepath.Base(path))
	if found == nil {
		return trace.AnyPeer
	}
	rank, _ := strconv.Atoi(found[1]) // on overflow it is the largest int, which is refused as a rank
	return rank
}

// claim makes sure that a rank comes from one file only.
func (r *run) claim(rank int, path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if other, taken := r.owners[rank]; taken && other != path {
		r.clashed = true
		return fmt.Errorf("rank %d is also in %s; keep one file for each rank", rank, other)
	}
	r.owners[rank] = path
	return nil
}
