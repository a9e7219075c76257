package compress_test

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func recorded(t *testing.T, name string) *graph.Graph {
	return tracetest.Open(t, sharedtest.Path(t, "traces/recorded", name+".tcz"))
}

func TestRecordedRunsHaveFewMoreStepsThanPlaces(t *testing.T) {
	// The places are those that the runs' SOURCES.md counts.
	places := map[string]int{
		"lammps-melt-8": 62, "lammps-melt-8-long": 62, "lammps-melt-27": 66, "lammps-melt-4-box10": 62, "lammps-melt-4-box16": 62,
		"lammps-melt-4-stopped": 44, "lammps-peptide-4": 166, "lammps-peptide-4-rerun": 166, "lammps-peptide-4-long": 166,
		"gromacs-water-8pme": 126, "petsc-cg-16": 43, "petsc-cg-neighbor-4": 41, "scalapack-lu-16": 40, "hpcc-4": 292,
		"nwchem-scf-4": 57, "mpi4py-futures-8": 17,
	}
	steps := map[string]int{}
	for name, n := range places {
		g := recorded(t, name)
		o := outline(g)
		checkOutline(t, g, o)
		steps[name] = o.Len()
		if o.Len() > max(40, 2*n) {
			t.Errorf("%s has %d steps for %d places", name, o.Len(), n)
		}
		if !bytes.Equal(outlineJSON(g, 1), outlineJSON(g, 3)) {
			t.Errorf("%s depends on the number of jobs", name)
		}
	}
	for larger, smaller := range map[string]string{
		"lammps-melt-8-long": "lammps-melt-8", "lammps-melt-27": "lammps-melt-8", "lammps-peptide-4-long": "lammps-peptide-4",
	} {
		if 100*steps[larger] > 115*steps[smaller] {
			t.Errorf("%s has %d steps, and %s %d", larger, steps[larger], smaller, steps[smaller])
		}
	}
}

func TestRunsWithoutSitesHaveFewSteps(t *testing.T) {
	for _, program := range []string{"lulesh", "npb", "amg", "miniamr"} {
		limit := 60
		if program == "miniamr" {
			limit = 150
		}
		runs := 0
		for _, folder := range []string{"traces/dumpi/generated", "traces/otf2/generated", "traces/simgrid", "graphs"} {
			for _, path := range tracetest.Must(filepath.Glob(filepath.Join(sharedtest.Path(t, folder), program+"*"))) {
				runs++
				g := tracetest.Open(t, path)
				o := outline(g)
				checkOutline(t, g, o)
				if o.Len() > limit {
					t.Errorf("%s has %d steps", path, o.Len())
				}
			}
		}
		if runs == 0 {
			t.Errorf("there is no run of %s", program)
		}
	}
}

// The loops are those of each program's source and input. In the patterns, … stands for anything.
func TestOutlinesShowTheRealLoops(t *testing.T) {
	const swap = "loop ×6 {Irecv ← ±x ±y ±z; Send → ±x ±y ±z; Wait ← ±x ±y ±z}"
	const thermo = "on every 50th pass {Allreduce; Allreduce; Allreduce; Allreduce; Allreduce}}"
	const cg = "loop ×27 {loop ×1-2 {Irecv…; Send → xor 1; Wait ← xor 1}; on all passes but the last {loop ×2 {…}}}"
	for _, c := range []struct{ path, topology, pattern string }{
		{"recorded/lammps-melt-27.tcz", "3×3×3 periodic grid",
			"; loop ×250 {on 238 of 250 passes {" + swap + "}; else, on every 20th pass {loop ×3 {…}; loop ×6 {…}}; " + swap + "; " + thermo},
		{"recorded/lammps-melt-8-long.tcz", "2×2×2 grid", "; loop ×1,000 {on 950 of 1,000 passes {" + swap + "}; else, on every 20th pass {…" + thermo},
		{"recorded/lammps-melt-4-stopped.tcz", "2×2 grid", "; loop ×739 {on 703 of 739 passes {…}; else, on every 20th pass {…" + thermo},
		{"recorded/lammps-peptide-4-long.tcz", "2×2 grid", "; loop ×200 {"},
		{"recorded/petsc-cg-16.tcz", "4×4 grid", "; loop ×93 {Startall ← ±x ±y; …Waitall ← ±x ±y; Allreduce; Allreduce; on all passes but the last {Allreduce}}"},
		{"recorded/scalapack-lu-16.tcz", "4×4 grid", "Isend → along x or y"},
		{"recorded/gromacs-water-8pme.tcz", "irregular", "; ranks 0-2,4-6 {…Recv ← ranks 3,7…}; ranks 3,7 {…Alltoall…}"},
		{"recorded/mpi4py-futures-8.tcz", "star", "ranks 1-7 {loop ×27-33 {…Mrecv ← rank 0; …Issend → rank 0…}}; rank 0 {…Issend → mostly whoever sent last…Mrecv ← anyone"},
		{"dumpi/generated/lulesh_8", "2×2×2 grid",
			"loop ×30 {on all passes but the first {Allreduce}; …Isend → all neighbours…Isend → lower neighbours…Isend → ±x ±y ±z…}}; Reduce"},
		{"simgrid/lulesh-8", "2×2×2 grid", "loop ×20 {…Isend → all neighbours…Isend → lower neighbours…Isend → ±x ±y ±z…}}; Reduce"},
		{"dumpi/generated/npb_cg_4", "line", "Barrier; loop ×15 {" + cg},
		{"otf2/generated/npb-cg-4-multichunk", "line", "Barrier; loop ×50 {" + cg},
		{"dumpi/generated/npb_lu_4", "2×2 grid", "loop ×51 {…{ranks 1-3 {Recv ← -x -y}; ranks 0-2 {Send → +x +y}}…{ranks 0-2 {Recv ← +x +y}; ranks 1-3 {Send → -x -y}}"},
		{"dumpi/generated/message_race_run0", "star", "ranks 1-7 {loop ×100 {Send → rank 0}}; rank 0 {loop ×700 {Recv ← anyone}}"},
		{"dumpi/generated/unstructured_mesh_run0", "irregular", "Wait ← anyone"},
	} {
		o := outline(tracetest.Open(t, sharedtest.Path(t, "traces", c.path)))
		text := outlineText(o)
		if !matches(c.pattern, text) || o.Topology().String() != c.topology {
			t.Errorf("%s is a %v with\n%s\nwant a %s with\n%s", c.path, o.Topology(), text, c.topology, c.pattern)
		}
	}
}

func TestOutlinesOfSelections(t *testing.T) {
	path := sharedtest.Path(t, "traces/recorded/lammps-melt-8-long.tcz")
	for _, selection := range []trace.Selection{
		{Ranks: trace.NewRankSet(2, 5)},
		{From: 4 * time.Second, Until: 8 * time.Second},
	} {
		g := tracetest.Must(graph.Build(context.Background(), tracetest.Must(ingest.Open(context.Background(), path, ingest.Select(selection)))))
		o := tracetest.Must(compress.Outline(context.Background(), g))
		checkOutline(t, g, o)
		if text := outlineText(o); !strings.Contains(text, "on every 20th pass {loop ×3 {Sendrecv") || o.Len() > 93 {
			t.Errorf("%+v has %d steps:\n%s", selection, o.Len(), text)
		}
	}
}

func TestAnOutlineHasTheFiguresOfTheProfileAndOfStats(t *testing.T) {
	for _, name := range []string{"recorded/lammps-melt-4-box10.tcz", "recorded/gromacs-water-8pme.tcz", "stacks/mpi4py-none.tcz"} {
		g := tracetest.Open(t, sharedtest.Path(t, "traces", name))
		o := tracetest.Must(compress.Outline(t.Context(), g))
		total := o.Sum(0, o.Len())
		var all, waiting time.Duration
		for _, r := range tracetest.Must(analyze.Profile(t.Context(), g)).PerRank {
			all += r.Work + r.InMPI
			waiting += r.Wait
		}
		if total.Time+total.Compute != all || total.Wait != waiting {
			t.Errorf("%s: the outline has %+v, and the profile %v with %v of waiting", name, total, all, waiting)
		}
		stats := tracetest.Must(analyze.Summarize(t.Context(), collapse(g)))
		bytes := stats.MessageBytes
		for _, c := range stats.Collectives {
			bytes += c.Bytes
		}
		if total.Bytes != bytes {
			t.Errorf("%s: the outline has %d bytes, and the run moves %d", name, total.Bytes, bytes)
		}
	}
}

func TestASlabIsALine(t *testing.T) {
	o := tracetest.Must(compress.Outline(t.Context(), tracetest.Open(t, sharedtest.Path(t, "traces", "stacks", "icofoam-4ranks-slab.tcz"))))
	if got := o.Topology().String(); got != "line" {
		t.Errorf("OpenFOAM on 4×1 is a %s", got)
	}
}

// The loops are those of the runs' SOURCES.md.
func TestStacksShowTheRealLoops(t *testing.T) {
	for _, c := range []struct{ name, main, within, holder string }{
		{"icofoam-4ranks-10steps", "loop ×10", "loop ×2 {…loop ×13-49 {Allreduce; loop ×2 {Irecv…; Isend…}; Waitall…; Allreduce; Allreduce}", "PCG::scalarSolve"},
		{"icofoam-4ranks-gamg", "loop ×10", "loop ×2 {…loop ×3-15 {…loop ×5-22 {", "GAMGSolver::solve"},
		{"qe-4ranks", "loop ×8", "loop ×2 {…loop ×1-8 {", ""},
		{"cp2k-4ranks", "loop ×4", "loop ×6 {", ""},
		{"mpi4py-none", "loop ×200", "on every 10th pass {…on every 50th pass {Gather", ""},
		{"meep-4ranks", "loop ×200", "", ""},
	} {
		g := tracetest.Open(t, sharedtest.Path(t, "traces/stacks", c.name+".tcz"))
		o := outline(g)
		checkWalks(t, g, o)
		main := o.MainLoop()
		if text := partsText(o, main.Body, compress.Step.String); main.String() != c.main || !matches(c.within, text) {
			t.Errorf("%s has the main %v with\n%s", c.name, main, text)
		}
		if c.holder != "" && !slices.Contains(holdersIn(main.Body), c.holder) {
			t.Errorf("%s has loops in %v", c.name, holdersIn(main.Body))
		}
	}
}

func matches(pattern, text string) bool {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*")).MatchString(text)
}

func holdersIn(body []compress.Part) (names []string) {
	for _, p := range body {
		if p.Holder != nil {
			names = append(names, p.Holder[0].Short())
		}
		names = append(names, holdersIn(p.Body)...)
	}
	return names
}

func TestLengthAndRanksAddNoSteps(t *testing.T) {
	steps := func(name string) int {
		return outline(tracetest.Open(t, sharedtest.Path(t, "traces/stacks", name+".tcz"))).Len()
	}
	if small, long, wide := steps("icofoam-4ranks-10steps"), steps("icofoam-4ranks-20steps"), steps("icofoam-16ranks-10steps"); 10*max(long, wide) > 11*small {
		t.Errorf("%d steps become %d in twice the time, and %d on four times the ranks", small, long, wide)
	}
}
