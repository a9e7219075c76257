package otf2_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tracecomp/tracecomp/export/otf2"
	"github.com/tracecomp/tracecomp/ingest"
)

func ExampleWrite() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	lost, err := otf2.Write(ctx, folder, t)
	fmt.Println(lost, err)
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		fmt.Println(f.Name())
	}
	_ = os.RemoveAll(folder)
	// Output:
	// [] <nil>
	// traces
	// traces.def
	// traces.otf2
}
