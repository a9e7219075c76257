package render_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"image/png"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/render"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

var ctx = context.Background()

func TestAnSVGShowsOddNamesAndLoops(t *testing.T) {
	f := tracetest.Must(compress.Fold(ctx, tracetest.Must(compress.Collapse(ctx, tracetest.OddRun()))))
	var svg strings.Builder
	if err := render.SVG(ctx, &svg, f); err != nil {
		t.Fatal(err)
	}
	tracetest.CheckOddNames(t, svg.String())
	for _, text := range []string{">×2<", ">rank 1<", ">Send → 1<", ">Bcast root 0<"} {
		if !strings.Contains(svg.String(), text) {
			t.Errorf("the picture lacks %s", text)
		}
	}
}

func TestAnSVGIsWellFormedWhateverANameHolds(t *testing.T) {
	events := []trace.Event{{Function: "a\uffff\ufffe\x01\xed\xa0\x80&#xFFFF;z"}}
	g := tracetest.Must(graph.Build(ctx, tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{events})), graph.AllEvents()))
	var svg bytes.Buffer
	tracetest.Must(0, render.SVG(ctx, &svg, g))
	var picture struct {
		Texts []string `xml:"g>g>text"`
	}
	err := xml.Unmarshal(svg.Bytes(), &picture)
	shown := func(text string) bool {
		return strings.HasPrefix(text, "a\ufffd\ufffd\\x01") && strings.HasSuffix(text, "&#xFFFF;z")
	}
	if err != nil || !slices.ContainsFunc(picture.Texts, shown) {
		t.Errorf("got %q, %v", picture.Texts, err)
	}
}

func TestAPNGTellsTheKindsApart(t *testing.T) {
	var file bytes.Buffer
	if err := render.PNG(ctx, &file, tracetest.OddRun()); err != nil {
		t.Fatal(err)
	}
	picture, area := tracetest.Must(png.Decode(&file)), map[uint32]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			r, g, b, _ := picture.At(x, y).RGBA()
			area[r>>8<<16|g>>8<<8|b>>8]++
		}
	}
	const send, receive, collective, message = 0xd3e9f7, 0xfbe8c2, 0xccece3, 0x4a9bcb
	if min(area[send], area[receive], area[collective]) < 2000 || area[message] > 1000 {
		t.Errorf("sends, receives, collectives and messages cover %d, %d, %d and %d pixels", area[send], area[receive], area[collective], area[message])
	}
}

func TestALargeGraphIsRefusedBeforehand(t *testing.T) {
	var out bytes.Buffer
	if err := render.SVG(ctx, &out, tracetest.Graph(t, "rank,function\n"+strings.Repeat("0,barrier\n", 20_001))); !errors.Is(err, render.ErrTooLarge) || out.Len() > 0 {
		t.Errorf("got %v after %d bytes", err, out.Len())
	}
}

// The graph and its layout are freed. The library keeps a copy of each picture and of its source, and has no call that frees them.
func TestDrawingAgainKeepsNoMoreThanTheLibrarysCopies(t *testing.T) {
	sharedtest.Long(t)
	g := tracetest.Graph(t, "rank,function,peer\n"+strings.Repeat("0,send,1\n1,recv,0\n", 1000))
	var (
		heap [10]uint64
		svg  bytes.Buffer
	)
	for i := range heap {
		svg.Reset()
		if err := render.SVG(ctx, &svg, g); err != nil {
			t.Fatal(err)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heap[i] = stats.HeapAlloc
	}
	if heap[9] > heap[0]+9*3*uint64(svg.Len()) {
		t.Errorf("the heap grows by more than three times the %d bytes of a picture: %v", svg.Len(), heap)
	}
}
