package archive_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

func ExampleWriteFile() {
	ctx := context.Background()
	run, err := ingest.Open(ctx, "../testdata/dumpi")
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	path := filepath.Join(folder, "run.tcz")
	if err = archive.WriteFile(ctx, path, run); err == nil {
		run, err = ingest.Open(ctx, path)
	}
	fmt.Println(run.Format(), run.WorldSize(), run.HasTimes(), err)
	// Output: archive 4 true <nil>
}

func ExampleRead() {
	ctx := context.Background()
	run, err := ingest.Open(ctx, "../testdata/dumpi")
	if err != nil {
		log.Fatal(err)
	}
	var stored bytes.Buffer
	if err := archive.Write(ctx, &stored, run, archive.DropTimes()); err != nil {
		log.Fatal(err)
	}

	b := trace.Selection{Ranks: trace.NewRankSet(2)}.NewBuilder()
	if err := archive.Read(ctx, bytes.NewReader(stored.Bytes()), int64(stored.Len()), b); err != nil {
		log.Fatal(err)
	}
	part, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(part.Len() == run.Rank(2).Len(), part.HasTimes())
	// Output: true false
}
