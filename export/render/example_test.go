package render_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/render"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

// PNG is called the same way.
func ExampleSVG() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	f, _ := compress.Fold(ctx, c)
	var picture strings.Builder
	if err := render.SVG(ctx, &picture, f); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(picture.String(), ">×12<"), "loops")
	// Output: 2 loops
}
