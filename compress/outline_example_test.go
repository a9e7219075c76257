package compress_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

func ExampleOutline() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the next step fail only if ctx ends
	o, _ := compress.Outline(ctx, g)
	fmt.Println(o.Topology())

	var show func(body []compress.Part, indent string)
	show = func(body []compress.Part, indent string) {
		for _, p := range body {
			if p.Kind == compress.StepPart {
				fmt.Printf("%s%v: %d calls\n", indent, o.Step(p.First), o.Step(p.First).Calls)
				continue
			}
			fmt.Printf("%s%v\n", indent, p)
			show(p.Body, indent+"  ")
		}
	}
	show(o.Parts(), "")
	// Output:
	// 2×3 periodic grid
	// Init: 6 calls
	// loop ×12
	//   loop ×4
	//     Irecv ← ±x ±y: 288 calls
	//   loop ×4
	//     Isend → ±x ±y: 288 calls
	//   Waitall ← ±x ±y: 72 calls
	//   Allreduce: 72 calls
	// Finalize: 6 calls
}

func ExampleOutlined_StepOf() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the next step fail only if ctx ends
	o, _ := compress.Outline(ctx, g)

	id, _ := o.StepOf(3, 5) // rank 3's sixth event
	fmt.Println(o.Step(id), "on ranks", o.Step(id).Ranks)
	successors, _ := o.View().AdjacencyMap()
	fmt.Println(len(successors[id]), "steps follow it, or get its messages")
	// Output:
	// Isend → ±x ±y on ranks 0-5
	// 2 steps follow it, or get its messages
}

func ExampleOutlineTrace() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	o, err := compress.OutlineTrace(ctx, t)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(o.Sum(0, o.Len()).Calls, "calls in", o.Len(), "steps")
	// Output: 732 calls in 6 steps
}
