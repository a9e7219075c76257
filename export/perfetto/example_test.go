package perfetto_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tracecomp/tracecomp/export/perfetto"
	"github.com/tracecomp/tracecomp/ingest"
)

func ExampleWrite() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	var file strings.Builder
	if err := perfetto.Write(ctx, &file, t); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(file.String(), `"ph":"X","cat":"mpi"`), "calls,", strings.Count(file.String(), `"ph":"s"`), "messages")
	// Output: 732 calls, 288 messages
}
