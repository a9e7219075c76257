package parquet_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/parquet"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// duckDB writes a run, and returns a function that queries its files and gives rows with spaces between the cells.
func duckDB(t *testing.T, g *graph.Graph) func(query string) string {
	program, folder := sharedtest.Program(t, "duckdb"), filepath.Join(t.TempDir(), "tables")
	tracetest.Must(0, parquet.Write(t.Context(), folder, g.Trace()))
	return func(query string) string {
		cmd := exec.CommandContext(t.Context(), program, "-list", "-noheader", "-separator", " ", "-c", query)
		cmd.Dir = folder
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", query, err, said)
		}
		return string(said)
	}
}

func TestDuckDBGetsThePairsAndCallsOfStats(t *testing.T) {
	for _, path := range []string{
		"traces/recorded/lammps-melt-4-stopped.tcz", "traces/recorded/mpi4py-futures-8.tcz", "traces/dumpi/generated/hard_cases",
		"traces/otf2/generated/features-4", "traces/simgrid/lulesh-8", "graphs/npb_lu_4.graphml.zst",
	} {
		g := tracetest.Open(t, sharedtest.Path(t, path))
		stats := tracetest.Must(analyze.Summarize(t.Context(), tracetest.Must(compress.Collapse(t.Context(), g))))
		var pairs strings.Builder
		for _, p := range stats.Pairs {
			fmt.Fprintln(&pairs, p.Source, p.Dest, p.Messages, p.Bytes)
		}
		ask := duckDB(t, g)
		if got := ask("select source, destination, count(*), sum(bytes) from 'messages.parquet' group by all order by all"); got != pairs.String() {
			t.Errorf("%s: DuckDB has\n%sand stats\n%s", path, got, &pairs)
		}
		got := ask("select sum(n), sum(events) from (select max(repeat) as n, count(*) as events from 'events.parquet' group by rank, call)")
		if want := fmt.Sprintln(stats.Total().Calls, stats.Events); got != want {
			t.Errorf("%s: DuckDB has %s calls and events, and stats %s", path, got, want)
		}
	}
}

func TestValuesKeepTheirTypes(t *testing.T) {
	ask := duckDB(t, tracetest.Graph(t, `rank,function,peer,tag,bytes,request,start,end,site
0,MPI_Init,,,,,0,0.5,
0,MPI_Isend,1,7,9007199254740993,0,1,1.000000001,"a ""b"""
0,MPI_Send,1,8,4,,2,3,
1,MPI_Recv,0,7,9007199254740993,,0.25,2,c
`))
	for query, want := range map[string]string{
		`select rank, function, peer, tag, bytes, request, "end", end_ns, site from 'events.parquet'`: `0 MPI_Init NULL NULL 0 NULL 0.5 500000000 NULL
0 MPI_Isend 1 7 9007199254740993 0 1.000000001 1000000001 a "b"
0 MPI_Send 1 8 4 NULL 3.0 3000000000 NULL
1 MPI_Recv 0 7 9007199254740993 NULL 2.0 2000000000 c
`,
		"select tag, matched, send_start, recv_start, recv_end, recv_site from 'messages.parquet'":             "7 true 1.0 0.25 2.0 c\n8 false 2.0 NULL NULL NULL\n",
		"select typeof(source), typeof(bytes), typeof(send_end), typeof(comm) from 'messages.parquet' limit 1": "INTEGER BIGINT DOUBLE VARCHAR\n",
	} {
		if got := ask(query); got != want {
			t.Errorf("%s gives\n%swant\n%s", query, got, want)
		}
	}
}

func TestCallsAddUpToTheProfile(t *testing.T) {
	g := tracetest.Open(t, sharedtest.Path(t, "traces/stacks/icofoam-4ranks-10steps.tcz"))
	var calls int
	var inMPI, wait, work time.Duration
	for _, s := range tracetest.Must(analyze.Profile(t.Context(), g)).Sites {
		calls, inMPI, wait, work = calls+s.Calls, inMPI+s.Time, wait+s.Wait, work+s.Work
	}
	ask := duckDB(t, g)
	for query, want := range map[string]string{
		"select count(*), sum(time_ns), sum(wait_ns), sum(compute_ns) from 'calls.parquet' where function not like 'MPI_Init%'":           fmt.Sprintln(calls, int64(inMPI), int64(wait), int64(work)),
		"select min(pass), max(pass), count(distinct step) from 'calls.parquet'":                                                          "1 10 208\n",
		"select count(*) from 'calls.parquet' anti join 'sites.parquet' using (site)":                                                     "0\n",
		"select distinct s.function, callers[1] from 'calls.parquet' c join 'sites.parquet' s using (site) where s.function like '%PCG%'": "Foam::PCG::scalarSolve Foam::PCG::solve\n",
	} {
		if got := ask(query); got != want {
			t.Errorf("%s gives\n%swant\n%s", query, got, want)
		}
	}
}
