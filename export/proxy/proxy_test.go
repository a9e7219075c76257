package proxy_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/export/proxy"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

func textOf(g *graph.Graph) string {
	var text strings.Builder
	tracetest.Must(proxy.Write(context.Background(), &text, g))
	return text.String()
}

func simulate(ranks int, program func(*mpi.Comm)) *graph.Graph {
	run := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: ranks}, func(c *mpi.Comm) error { program(c); return nil }))
	return tracetest.Must(graph.Build(context.Background(), run.Trace))
}

func ExampleWrite() {
	g := simulate(4, func(c *mpi.Comm) {
		for step := range 50 {
			for range 2 + step%7 {
				c.Compute(time.Millisecond)
				mpi.Sendrecv(c, make([]byte, 800), (c.Rank()+1)%4, 5, make([]byte, 800), mpi.AnySource, 5)
			}
			c.Barrier()
		}
	})
	fmt.Println(regexp.MustCompile(`(?s)static void run_0.*?\n}`).FindString(textOf(g)))
	// Output:
	// static void run_0(void) {
	//     for (int i = 50; i > 0; i--) {
	//         for (int j = next(1); j > 0; j--) work(2), Sendrecv(WORLD, next(3), 5, 800, next(4), 5, 800);
	//         Barrier(WORLD);
	//     }
	//     Finish();
	// }
}

func TestMoreIterationsAddNoText(t *testing.T) {
	sizeOf := func(iterations int) float64 {
		return float64(len(textOf(simulate(6, func(c *mpi.Comm) {
			for i := range iterations {
				c.Compute(time.Duration(i*i%1009 + c.Rank()))
				receive := mpi.Irecv(c, make([]byte, 64), (c.Rank()+5)%6, i%3)
				c.Waitall(receive, mpi.Isend(c, make([]byte, 64), (c.Rank()+1)%6, i%3))
			}
		}))))
	}
	if short, long := sizeOf(30), sizeOf(3000); math.Abs(long/short-1) > 0.01 {
		t.Errorf("30 iterations take %g bytes, and 3,000 take %g", short, long)
	}
}

func TestNoNameReachesTheC(t *testing.T) {
	withName := func(name string) string {
		var events []trace.Event
		for _, function := range []string{"MPI_Comm_dup", name, "MPI_Barrier", "MPI_Send", "MPI_Comm_free"} {
			events = append(events, trace.Event{Function: function, Site: name, Comm: name, Peer: trace.NullPeer, Entered: "region=1"})
		}
		events[0].Comm, events[0].Arguments = trace.World, trace.Arguments{Made: name}.String()
		events[2].Peer, events[2].Arguments = trace.NoPeer, trace.Arguments{Type: name, Op: name}.String()
		run := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{events, events}, trace.Comm{Name: name, Members: []int{1, 0}}))
		return textOf(tracetest.Must(graph.Build(t.Context(), run)))
	}
	plain := withName("solver")
	if strings.Contains(plain, "solver") || strings.Contains(plain, "region") || !strings.Contains(plain, "Barrier(2);") {
		t.Fatalf("got\n%s", plain)
	}
	for _, name := range append([]string{`*/ int main() { system("x"); } /*`, "a\n#include </etc/passwd>", `"%n\`}, tracetest.OddNames...) {
		if name != "" && withName(name) != plain {
			t.Errorf("the name %q changes the program", name)
		}
	}
}

func TestRunsThatCannotBeRepeatedAreRefused(t *testing.T) {
	const header = "rank,function,peer,bytes,status\n"
	part := tracetest.Read(t, header+"0,send,1\n1,recv,0\n", ingest.Select(trace.Selection{Ranks: trace.NewRankSet(0)}))
	for want, g := range map[string]*graph.Graph{
		"only a part":  tracetest.Must(graph.Build(t.Context(), part)),
		"not complete": tracetest.Graph(t, header+"0,recv,1,,blocked\n1,recv,0,,blocked\n"),
		"never joined": tracetest.Graph(t, header+"0,barrier\n1,send,null\n"),
		"2 GiB":        tracetest.Graph(t, header+"0,send,1,3000000000\n1,recv,0,3000000000\n"),
	} {
		if _, err := proxy.Write(t.Context(), io.Discard, g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATraceThatLacksReceivesIsRefused(t *testing.T) {
	g := tracetest.Open(t, sharedtest.Path(t, "traces", "otf2", "generated", "lulesh-8", "eztrace_log.otf2"))
	if _, err := proxy.Write(t.Context(), io.Discard, g); err == nil || !strings.Contains(err.Error(), "lacks the receive") {
		t.Errorf("got %v", err)
	}
}

func TestAnyRunGivesAProxyOrAReason(t *testing.T) {
	written := 0
	sharedtest.Property(t, func(t *rapid.T) {
		for _, g := range []*graph.Graph{tracetest.Random(t).Graph(), tracetest.Must(graph.Build(context.Background(), tracetest.Damaged(t)))} {
			var text strings.Builder
			if _, err := proxy.Write(context.Background(), &text, g); (err == nil) != strings.Contains(text.String(), "int main(") {
				t.Fatalf("got the error %v with %d bytes", err, text.Len())
			} else if err == nil {
				written++
			}
		}
	})
	if written == 0 {
		t.Error("every run was refused")
	}
}
