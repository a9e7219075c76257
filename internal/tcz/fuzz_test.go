package tcz

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// sample has two ranks, whose tags count up by step.
func sample(tb testing.TB, passes, step int) *trace.Trace {
	tb.Helper()
	b := trace.NewBuilder()
	var err error
	for rank := range 2 {
		for pass := range passes {
			for i, function := range []string{"Irecv", "Send", "Wait", "Bcast"} {
				at := time.Duration(1000 * (40*pass + i*i + pass*pass%7))
				e := trace.Event{Function: function, Peer: 1 - rank, Tag: pass * step, Bytes: int64(pass % 3), Request: trace.Request(pass + 1), Start: at, End: at + 1000}
				e.Offset = int64(pass)
				err = errors.Join(err, b.Rank(rank).Append(e))
			}
		}
	}
	t, finished := b.Finish()
	if err = errors.Join(err, finished); err != nil {
		tb.Fatal(err)
	}
	return t
}

// FuzzRead changes what the checksums cover, and then makes them right.
// The first input is the index without its pages, and the others are the pieces of rank 0.
func FuzzSamples(f *testing.F) {
	x := &index{names: []string{"", "sample@1"}}
	f.Add([]byte(x.encodePiece([]trace.Sample{{Time: 9, CPU: 2, Stack: "sample@1"}, {Time: 4, Thread: 3, Delay: 1 << 40}})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if samples := x.decodePiece(data); !slices.Equal(x.decodePiece(x.encodePiece(samples)), samples) {
			t.Errorf("%v do not read back", samples)
		}
	})
}

func FuzzRead(f *testing.F) {
	var rest [shelfSamples]spool.Blob
	file := spool.New(math.MaxInt)
	bytesOf := func(p spool.Blob) []byte {
		data, _ := file.Get(p) // it is in memory
		return data
	}
	for step := range 2 {
		x := newEncoder(sample(f, 12, step), false)
		x.file = file
		pieces, err := x.encodePieces(f.Context())
		if err != nil {
			f.Fatal(err)
		}
		f.Add([]byte(x.encode()), bytesOf(pieces[shelfSummaries][0]), bytesOf(pieces[shelfStructures][0]), bytesOf(pieces[shelfTimes][0]))
		for i := range rest {
			rest[i] = pieces[i][1]
		}
	}
	z := newSqueezer(f.Context(), 0)
	f.Fuzz(func(t *testing.T, start, summary, structure, times []byte) {
		ctx := trace.WithJobs(t.Context(), 1)
		plain, body := writer(slices.Clone(start)), []byte(nil)
		for i, piece := range [][]byte{summary, structure, times} {
			pages := paginate([]int{len(piece), rest[i].Len()})
			contents, _ := pages.fill(ctx, file, []spool.Blob{file.Put(piece), rest[i]}, nil)
			pages.encode(&plain)
			for _, content := range contents {
				body = append(body, bytesOf(content)...)
			}
		}
		for version := byte(1); version <= lastVersion; version++ {
			head, _ := seal(plain, version, z)
			for _, ranks := range []trace.RankSet{{}, trace.NewRankSet(1)} {
				checkAnyArchive(ctx, t, slices.Concat(head, body), ranks)
			}
		}
	})
}

func checkAnyArchive(ctx context.Context, t *testing.T, data []byte, ranks trace.RankSet) {
	t.Helper()
	b := trace.Selection{Ranks: ranks}.NewBuilder()
	err := Read(ctx, bytes.NewReader(data), int64(len(data)), b, partition.Partition{})
	errParallel := Read(trace.WithJobs(ctx, 4), bytes.NewReader(data), int64(len(data)), b.Selection().NewBuilder(), partition.Partition{})
	if fmt.Sprint(err) != fmt.Sprint(errParallel) {
		t.Fatalf("one job gives %v, and four %v", err, errParallel)
	}
	if err != nil {
		if !strings.HasPrefix(err.Error(), "byte ") || strings.Contains(err.Error(), "\n") {
			t.Errorf("the error is not one line with a place: %q", err)
		}
		return
	}
	if run, err := b.Finish(); err == nil {
		g, err := graph.Build(ctx, run)
		if err == nil {
			_, err = analyze.Check(ctx, g)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestVerifyFindsADifference(t *testing.T) {
	var data bytes.Buffer
	if err := Write(t.Context(), &data, sample(t, 5, 0), false); err != nil {
		t.Fatal(err)
	}
	for other, want := range map[*trace.Trace]string{sample(t, 5, 0): "", sample(t, 5, 1): "rank 0: event 4 differs", sample(t, 6, 0): "differs"} {
		e := newEncoder(other, false)
		err := cmp.Or(e.describeRun(), e.verify(t.Context(), bytes.NewReader(data.Bytes()), int64(data.Len())))
		if (err == nil) != (want == "") || err != nil && !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The third event of each pair of runs differs in one field, so the comparison has seen its shape before.
func TestVerifyComparesEveryField(t *testing.T) {
	runWith := func(change func(*trace.Event)) *trace.Trace {
		b := trace.NewBuilder()
		for i := range 3 {
			e := trace.Event{Function: "MPI_Iprobe", Kind: trace.Local, Start: 1, End: 2}
			if i == 2 {
				change(&e)
			}
			if err := cmp.Or(b.Rank(0).Append(e), b.SetWorldSize(2), b.DefineComm(trace.Comm{Name: "row", Members: []int{0}})); err != nil {
				t.Fatal(err)
			}
		}
		run, err := b.Finish()
		if err != nil {
			t.Fatal(err)
		}
		return run
	}
	var data bytes.Buffer
	if err := Write(t.Context(), &data, runWith(func(*trace.Event) {}), false); err != nil {
		t.Fatal(err)
	}
	values := map[string]any{
		"Function": "MPI_Probe", "Kind": trace.Post, "Status": trace.Failed, "Wildcard": trace.WildTag, "Continues": true, "Comm": "row",
		"Site": "f", "Arguments": "op=sum", "Entered": "f=1",
	}
	for field := range reflect.TypeFor[trace.Event]().Fields() {
		e := newEncoder(runWith(func(e *trace.Event) {
			if value := reflect.ValueOf(e).Elem().FieldByIndex(field.Index); values[field.Name] != nil {
				value.Set(reflect.ValueOf(values[field.Name]))
			} else {
				value.Set(reflect.ValueOf(7).Convert(field.Type))
			}
		}), false)
		err := cmp.Or(e.describeRun(), e.verify(t.Context(), bytes.NewReader(data.Bytes()), int64(data.Len())))
		if err == nil || !strings.HasSuffix(err.Error(), "event 2 differs") {
			t.Errorf("with another %s: got %v", field.Name, err)
		}
	}
}

func TestRoundIsThatOfMath(t *testing.T) {
	for _, near := range []float64{0, 0.5, 1.5, 2.5, 1<<51 + 0.5, 1<<52 - 0.5, 1<<52 + 1, 1 << 60} {
		for _, x := range []float64{math.Nextafter(near, -1), near, math.Nextafter(near, math.Inf(1))} {
			if want := int64(math.Round(x)); round(x) != want || round(-x) != -want {
				t.Errorf("±%v gives %d and %d, want ±%d", x, round(x), round(-x), want)
			}
		}
	}
}

func TestTooManyEventsAreRefusedBeforeAnyIsRead(t *testing.T) {
	x := &index{manifest: []byte("{}"), worldSize: 1, ranks: []rankEntry{{events: 1 << 32}}}
	x.shelves = [shelves]shelf{{{pieces: 1, size: 1}}, {{pieces: x.ranks[0].blocks(), size: 1}}}
	head, _ := seal(x.encode(), 1, newSqueezer(t.Context(), 0))
	err := Read(t.Context(), bytes.NewReader(append(head, 0, 0)), int64(len(head)+2), trace.NewBuilder(), partition.Partition{})
	if err == nil || !strings.Contains(err.Error(), "the limit") {
		t.Errorf("got %v", err)
	}
}
