package parquet_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tracecomp/tracecomp/export/parquet"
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
	fmt.Println(parquet.Write(ctx, folder, t))
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		fmt.Println(f.Name())
	}
	_ = os.RemoveAll(folder)
	// Output:
	// <nil>
	// calls.parquet
	// events.parquet
	// messages.parquet
	// sites.parquet
}
