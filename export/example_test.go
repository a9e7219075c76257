package export_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

// GraphML and DOT are called the same way.
func ExampleJSON() {
	ctx := context.Background()
	t, err := ingest.Read(ctx, strings.NewReader("rank,function,peer\n0,send,1\n1,recv,0\n"), "run")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t)
	if err := export.JSON(ctx, os.Stdout, g); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"directed":true,"multigraph":true,"graph":{"generator":"tracecomp","form":"execution","world_size":2,"complete":true},
	// "nodes":[
	// {"id":0,"process_id":0,"mpi_function":"MPI_Send","peer":1,"tag":0,"bytes":0,"event_type":"send","logical_time":0},
	// {"id":1,"process_id":1,"mpi_function":"MPI_Recv","peer":0,"tag":0,"bytes":0,"event_type":"recv","logical_time":1}],
	// "edges":[
	// {"source":0,"target":1,"kind":"message","bytes":0}]}
}

func ExampleHTML() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	var page strings.Builder
	if err := export.HTML(ctx, &page, c, "A halo exchange"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "<title>A halo exchange"))
	// Output: true
}
