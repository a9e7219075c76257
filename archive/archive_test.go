package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/tcz"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run is each rank's events.
type run map[int][]trace.Event

func (r run) build(s trace.Selection) (*trace.Trace, error) {
	b := s.NewBuilder()
	b.Note(trace.Note{Kind: trace.NoteTruncated, Rank: 1, Event: 2, Text: "a file is cut off"})
	if err := b.DefineComm(trace.Comm{Name: "rows", Members: []int{2, 0}, Remote: []int{1}}); err != nil {
		return nil, err
	}
	for rank, events := range r {
		for _, e := range events {
			if err := b.Rank(rank).Append(e); err != nil {
				return nil, err
			}
		}
	}
	return b.Finish()
}

func (r run) whole() *trace.Trace { return must(r.build(trace.Selection{})) }

func pack(t *testing.T, original *trace.Trace, opts ...archive.Option) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := archive.Write(t.Context(), &data, original, opts...); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func unpack(t *testing.T, data []byte, s trace.Selection) (*trace.Trace, error) {
	t.Helper()
	return ingest.Read(t.Context(), bytes.NewReader(data), "run.tcz", ingest.Select(s))
}

func checkSame(t *testing.T, got, want *trace.Trace) {
	t.Helper()
	if a, b := must(got.Manifest()), must(want.Manifest()); !bytes.Equal(a, b) {
		t.Fatalf("the manifest is\n%s, want\n%s", a, b)
	}
	checkSameEvents(t, got, want)
}

func checkSameEvents(t *testing.T, got, want *trace.Trace) {
	t.Helper()
	if got.Len() != want.Len() || len(got.Ranks()) != len(want.Ranks()) {
		t.Fatalf("%d events on %d ranks, want %d on %d", got.Len(), len(got.Ranks()), want.Len(), len(want.Ranks()))
	}
	for _, r := range want.Ranks() {
		other := got.Rank(r.Number())
		for i, e := range r.Events() {
			if other.Event(i) != e || other.Origin(i) != r.Origin(i) {
				t.Fatalf("event %d of rank %d is\n%+v, want\n%+v", i, r.Number(), other.Event(i), e)
			}
		}
	}
}

// events are of every sort, with every field at small and at extreme values.
var events = rapid.Custom(func(t *rapid.T) trace.Event {
	number := func(name string, most int64) int64 {
		return rapid.OneOf(rapid.Int64Range(0, 3), rapid.Int64Range(0, most)).Draw(t, name)
	}
	e := rapid.SampledFrom([]trace.Event{
		{Function: "Isend"}, {Function: "Irecv"}, {Function: "Waitall"}, {Function: "Waitall", Continues: true}, {Function: "Bcast"}, {Function: "Barrier"},
		{Function: "Recv", Wildcard: trace.WildBoth}, {Function: "Recv", Status: trace.Blocked}, {Function: "Wait", Status: trace.Cancelled},
		{Function: "Test", Status: trace.Failed, Repeat: int(number("repeat", math.MaxInt64))}, {Function: "Request_free"}, {Function: "my\xffown"},
	}).Draw(t, "call")
	e.Peer = rapid.SampledFrom([]int{0, 1, 2, 3, trace.NullPeer, 70_000}).Draw(t, "peer")
	e.Tag, e.Bytes, e.Thread = int(number("tag", math.MaxInt32)), number("bytes", math.MaxInt64), int(number("thread", 1))
	e.Request = trace.Request(rapid.OneOf(rapid.Uint64Range(0, 3), rapid.Uint64()).Draw(t, "request"))
	e.Comm, e.Site = rapid.SampledFrom([]string{"", "rows", trace.Self}).Draw(t, "comm"), rapid.SampledFrom([]string{"", "main", "a,\"b\"\n"}).Draw(t, "site")
	if rapid.IntRange(0, 9).Draw(t, "rare fields") == 9 {
		e.Capacity, e.Offset = number("capacity", math.MaxInt64), number("offset", math.MaxInt64)
		e.Arguments = rapid.SampledFrom([]string{"", "type=int op=sum", "to=1:8/2:0"}).Draw(t, "arguments")
	}
	if e.Function == "Irecv" && rapid.Bool().Draw(t, "open") {
		e.Peer, e.Tag = trace.AnyPeer, trace.AnyTag
	}
	return e
})

// loopy returns nested loops of events, whose numbers may change from pass to pass.
func loopy(t *rapid.T, depth int) (all []trace.Event) {
	for range rapid.IntRange(1, 4).Draw(t, "nodes") {
		if depth == 0 || rapid.Bool().Draw(t, "leaf") {
			all = append(all, events.Draw(t, "event"))
			continue
		}
		body, varies := loopy(t, depth-1), rapid.IntRange(0, 3).Draw(t, "varies")
		for pass := range rapid.IntRange(2, 9).Draw(t, "passes") {
			for _, e := range body {
				e.Bytes ^= int64(pass * (varies & 1))
				if e.Offset > 0 {
					e.Offset, e.Capacity = e.Offset^int64(pass*varies), e.Bytes
				}
				if e.Tag >= 0 {
					e.Tag ^= pass * (varies & 2)
				}
				all = append(all, e)
			}
		}
	}
	return all
}

var runs = rapid.Custom(func(t *rapid.T) run {
	r, random := run{}, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	tick := rapid.SampledFrom([]float64{0, 1, 10.015, 1000, -1}).Draw(t, "tick")
	for _, rank := range append(rapid.SliceOfN(rapid.IntRange(0, 5), 0, 4).Draw(t, "ranks"), 1) {
		r[rank] = loopy(t, 3)
		r[rank][0].Continues = false
		ticks := 0.0
		next := func() time.Duration {
			if tick < 0 {
				return time.Duration(random.Int64N(math.MaxInt64)-math.MaxInt64/2) >> random.IntN(63)
			}
			ticks += math.Floor(50 * random.ExpFloat64())
			return time.Duration(ticks * tick)
		}
		var start, end time.Duration
		for i := range r[rank] {
			if !r[rank][i].Continues || random.IntN(9) == 0 {
				start, end = next(), next()
			}
			r[rank][i].Start, r[rank][i].End = start, end
		}
	}
	return r
})

// seeds takes a tenth of the runs under -short, since the race detector makes packing forty times slower.
func seeds(all int) int {
	if testing.Short() {
		return all / 30
	}
	return all
}

func TestPackThenReadChangesNothing(t *testing.T) {
	for seed := range seeds(150) {
		r := runs.Example(seed)
		original := r.whole()
		data := pack(t, original)
		checkSame(t, must(unpack(t, data, trace.Selection{})), original)
		var serial bytes.Buffer
		if err := archive.Write(trace.WithJobs(t.Context(), 1), &serial, original); err != nil || !bytes.Equal(serial.Bytes(), data) {
			t.Fatalf("run %d: one job writes other bytes (%v)", seed, err)
		}
		for _, events := range r {
			for i := range events {
				events[i].Start, events[i].End = 0, 0
			}
		}
		checkSame(t, must(unpack(t, pack(t, original, archive.DropTimes()), trace.Selection{})), r.whole())
	}
}

func TestSelectionsEqualThoseOfTheOriginal(t *testing.T) {
	compared := 0
	for seed := range seeds(100) {
		r := runs.Example(seed)
		data := pack(t, r.whole())
		for _, s := range []trace.Selection{
			{Ranks: trace.NewRankSet(1, 4)}, {From: 2000, Until: 90_000},
			{Ranks: trace.NewRankSet(1), Between: trace.Between{Marker: "Barrier", First: 1, Last: 3}},
		} {
			want, wantErr := r.build(s)
			got, err := unpack(t, data, s)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("run %d, %+v: the error is %v, want %v", seed, s, err, wantErr)
			} else if err == nil {
				checkSame(t, got, want)
				compared++
			}
		}
	}
	if compared < seeds(120) {
		t.Errorf("only %d selections held events", compared)
	}
}

// ring is a regular program, whose calls take random numbers of ticks.
func ring(ranks, passes int, tick float64) run {
	r, random := run{}, rand.New(rand.NewPCG(1, 2))
	for rank := range ranks {
		ticks := 0
		next := func() time.Duration {
			ticks += 32 + random.IntN(16)
			return time.Duration(float64(ticks) * tick)
		}
		for pass := range passes {
			for _, e := range []trace.Event{
				{Function: "Irecv", Peer: (rank + ranks - 1) % ranks, Bytes: 64, Request: trace.Request(pass + 1)},
				{Function: "Send", Peer: (rank + 1) % ranks, Bytes: 64},
				{Function: "Wait", Request: trace.Request(pass + 1)},
				{Function: "Barrier"},
			} {
				e.Start, e.End = next(), next()
				r[rank] = append(r[rank], e)
			}
		}
	}
	return r
}

func TestAPartStaysAPart(t *testing.T) {
	r, window := ring(3, 20, 1), trace.Between{Marker: "Barrier", First: 4, Last: 9}
	data := pack(t, must(r.build(trace.Selection{Between: window})))
	for _, ranks := range []trace.RankSet{{}, trace.NewRankSet(1)} {
		got, want := must(unpack(t, data, trace.Selection{Ranks: ranks})), must(r.build(trace.Selection{Ranks: ranks, Between: window}))
		if !got.Partial() || got.Len() != want.Len() || got.Rank(1).Offset() != 15 {
			t.Errorf("ranks %q: partial %v, %d events from %d; want %d from 15", ranks, got.Partial(), got.Len(), got.Rank(1).Offset(), want.Len())
		}
	}
}

func TestLongRanksAndManyRanks(t *testing.T) {
	for _, r := range []run{ring(2, 70_000, 1), ring(seeds(20_000), 1, 1)} {
		original := r.whole()
		data := pack(t, original)
		checkSame(t, must(unpack(t, data, trace.Selection{})), original)
		last := trace.Selection{Ranks: trace.NewRankSet(len(r) - 1)}
		checkSame(t, must(unpack(t, data, last)), must(r.build(last)))
	}
}

func TestSizes(t *testing.T) {
	sharedtest.Long(t)
	short, long := pack(t, ring(16, 50, 0).whole()), pack(t, ring(16, 5000, 0).whole())
	if len(long) > len(short)+100 {
		t.Errorf("without times, 50 passes take %d bytes and 5,000 take %d", len(short), len(long))
	}
	// A time is one of 16 numbers of ticks. A tick that is not whole adds a rounding of -1, 0 or 1.
	for tick, bitsATime := range map[float64]float64{1: 4, 1000: 4, 1e6: 4, 10.015: 4 + math.Log2(3), 41.667: 4 + math.Log2(3)} {
		original := ring(4, 2000, tick).whole()
		if got := 8 * float64(len(pack(t, original))) / float64(2*original.Len()); got > bitsATime+0.2 {
			t.Errorf("with a tick of %v ns, a time takes %.2f bits, want %v", tick, got, bitsATime)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	bytes atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ReaderAt.ReadAt(p, offset)
}

func TestOtherRanksAreNotRead(t *testing.T) {
	sharedtest.Long(t)
	r := ring(16, 4000, 1)
	for _, events := range r {
		for i := range events {
			events[i].Bytes = int64(uint32(events[i].End * events[i].Start * 0x9E3779B1)) // so that the structure is large too
		}
	}
	data := pack(t, r.whole())
	file := &countingReader{ReaderAt: bytes.NewReader(data)}
	if err := archive.Read(t.Context(), file, int64(len(data)), trace.Selection{Ranks: trace.NewRankSet(15)}.NewBuilder()); err != nil {
		t.Fatal(err)
	}
	if read := file.bytes.Load(); read > int64(len(data))/2 {
		t.Errorf("one rank of 16 took %d of the %d bytes", read, len(data))
	}
}

func TestAnyDamageIsRefusedByName(t *testing.T) {
	sharedtest.Long(t)
	data := pack(t, ring(3, 20, 10).whole())
	refused := func(what string, data []byte, want error) {
		err := archive.Read(t.Context(), bytes.NewReader(data), int64(len(data)), trace.NewBuilder())
		if !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "byte ") {
			t.Fatalf("%s gave %v, want %v", what, err, want)
		}
	}
	for at := range data {
		refused(fmt.Sprint("a cut at ", at), data[:at], archive.ErrDamaged)
		for bit := range 8 {
			changed, want := slices.Clone(data), archive.ErrDamaged
			if changed[at] ^= 1 << bit; at == len(tcz.Signature) && changed[at] > data[at] {
				want = archive.ErrVersion
			}
			refused(fmt.Sprint("a change at ", at), changed, want)
		}
	}
	refused("a further byte", append(slices.Clone(data), 0), archive.ErrDamaged)
	_, err := unpack(t, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), trace.Selection{})
	if want := "run.tcz: byte 0: the archive is damaged"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("a transfer in text mode gave %v, want %s", err, want)
	}
}

func csvOf(t *testing.T, original *trace.Trace) map[string]string {
	t.Helper()
	folder, files := t.TempDir(), map[string]string{}
	if err := trace.WriteCSV(t.Context(), folder, original); err != nil {
		t.Fatal(err)
	}
	for _, entry := range must(os.ReadDir(folder)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(folder, entry.Name()))))
	}
	return files
}

func checkSameCSV(t *testing.T, got, want *trace.Trace) {
	t.Helper()
	gotFiles, wantFiles := csvOf(t, got), csvOf(t, want)
	for name, text := range wantFiles {
		if gotFiles[name] != text || len(gotFiles) != len(wantFiles) {
			t.Fatalf("%s differs, of %d files and %d", name, len(gotFiles), len(wantFiles))
		}
	}
}

func TestSharedTracesConvertToTheSameBytes(t *testing.T) {
	for _, folder := range slices.Concat(
		sharedtest.Glob(t, "traces/dumpi/[gps]*/*"), sharedtest.Glob(t, "traces/otf2/*/*/*.otf2"), sharedtest.Glob(t, "traces/simgrid/*/trace.txt"),
	) {
		_, name, _ := strings.Cut(folder, "traces/")
		t.Run(name, func(t *testing.T) {
			original, path := must(ingest.Open(t.Context(), folder)), filepath.Join(t.TempDir(), "run.tcz")
			if err := archive.WriteFile(t.Context(), path, original); err != nil {
				t.Fatal(err)
			}
			checkSameCSV(t, must(ingest.Open(t.Context(), path)), original)
			one := ingest.Select(trace.Selection{Ranks: trace.NewRankSet(0)})
			checkSame(t, must(ingest.Open(t.Context(), path, one)), must(ingest.Open(t.Context(), folder, one)))
		})
	}
}

// The samples were written once, and must be read for good. The second has loops, ticks and summaries.
func TestVersion1StillReads(t *testing.T) {
	samples := filepath.Join(sharedtest.Root(), "testdata")
	stored, original := must(ingest.Open(t.Context(), filepath.Join(samples, "hard_cases-v1.tcz"))), must(ingest.Open(t.Context(), filepath.Join(samples, "dumpi")))
	checkSameEvents(t, stored, original)
	if !reflect.DeepEqual(stored.Comms(), original.Comms()) || len(stored.Notes()) != 1 || stored.Notes()[0].Text != original.Notes()[0].Text {
		t.Errorf("the communicators are %v, and the notes %v", stored.Comms(), stored.Notes())
	}
	for _, s := range []trace.Selection{{}, {Ranks: trace.NewRankSet(1)}} {
		checkSame(t, must(ingest.Open(t.Context(), "testdata/ring-v1.tcz", ingest.Select(s))), must(ring(3, 50, 10.015).build(s)))
	}
}

// The counts are those that the releases print.
func TestEveryFrozenSampleOpensWhole(t *testing.T) {
	for name, events := range map[string]int{
		"testdata/csv-v1":                             19,
		"testdata/csv-v2":                             29,
		"testdata/log-v1":                             118,
		"testdata/halo":                               1236,
		"testdata/hard_cases-v1.tcz":                  601,
		"testdata/sample-v2.tcz":                      29,
		"archive/testdata/ring-v1.tcz":                600,
		"cmd/tracecomp/testdata/release/part":         36,
		"cmd/tracecomp/testdata/release/part.tcz":     36,
		"cmd/tracecomp/testdata/release/no-times.tcz": 20,
	} {
		if run := must(ingest.Open(t.Context(), filepath.Join(sharedtest.Root(), name))); run.Len() != events {
			t.Errorf("%s has %d events, want %d", name, run.Len(), events)
		}
	}
}

func TestVersion2StillReads(t *testing.T) {
	samples := filepath.Join(sharedtest.Root(), "testdata")
	original := must(ingest.Open(t.Context(), filepath.Join(samples, "csv-v2")))
	checkSame(t, must(ingest.Open(t.Context(), filepath.Join(samples, "sample-v2.tcz"))), original)
	again := filepath.Join(t.TempDir(), "again")
	if err := trace.WriteCSV(t.Context(), again, original); err != nil {
		t.Fatal(err)
	}
	checkSame(t, must(ingest.Open(t.Context(), again)), original)
	r := original.Rank(1)
	if r.Event(10).Offset != 464 || r.Capacity(12) != 120 || r.Arguments(6).Op != "sum" || original.Comms()[r.Comm(10)].Path != "field 1.dat" {
		t.Errorf("rank 1 has %+v, %+v and %+v", r.Event(6), r.Event(10), r.Event(12))
	}
}

func TestVersion3StillReads(t *testing.T) {
	samples := filepath.Join(sharedtest.Root(), "testdata")
	original := must(ingest.Open(t.Context(), filepath.Join(samples, "csv-v3")))
	checkSame(t, must(ingest.Open(t.Context(), filepath.Join(samples, "sample-v3.tcz"))), original)
	want := trace.Event{
		Function: "MPI_Send", Kind: trace.Send, Peer: 1, Tag: 2, Bytes: 16, Comm: "pair", Start: 3 * time.Second, End: 3500 * time.Millisecond,
		Site: "step", Repeat: 1, Arguments: "type=double", Entered: "step=1 omp%20for=40",
	}
	if r := original.Rank(0); r.Event(0) != want || r.Offset() != 2 || original.Len() != 7 || original.Frames("app+0x10")[0].File != "src/app.c" {
		t.Errorf("%d events, and rank 0 has %+v at position %d", original.Len(), r.Event(0), r.Offset())
	}
}

func TestDropTimesLeavesNoDateOrClock(t *testing.T) {
	b := trace.Selection{Between: trace.Between{Marker: "Barrier"}}.NewBuilder()
	must(0, b.LoadManifest([]byte(`{"began_unix_ns": 1700000000000000000, "ended_unix_ns": 1700000009000000000}`)))
	must(0, b.Rank(0).Append(trace.Event{Function: "Init", Start: 5, End: 7}))
	must(0, b.Rank(0).Append(trace.Event{Function: "Barrier", Start: 8, End: 9}))
	part := must(b.Finish())
	clocksIn := func(opts ...archive.Option) int {
		return strings.Count(string(must(must(unpack(t, pack(t, part, opts...), trace.Selection{})).Manifest())), `_ns"`)
	}
	if kept, dropped := clocksIn(), clocksIn(archive.DropTimes()); kept != 3 || dropped != 0 {
		t.Errorf("the archive has %d readings of a clock, and %d without times; want 3 and 0", kept, dropped)
	}
}

func TestOnlyTheNewestVersionIsWritten(t *testing.T) {
	plain := run{0: {{Function: "Recv"}}}.whole()
	if got := pack(t, plain)[len(tcz.Signature)]; got != 3 {
		t.Errorf("the archive has version %d, want 3", got)
	}
	if got := csvOf(t, plain)["trace.json"]; !strings.HasPrefix(got, `{"version":3,`) {
		t.Errorf("trace.json is %s, want version 3", got)
	}
}
