package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/compress"
)

func benchOutline(b *bench) {
	ctx := context.Background()
	for _, name := range []string{"lammps-melt-27", "lammps-peptide-4-long", "gromacs-water-8pme", "scalapack-lu-16", "nwchem-scf-4"} {
		g := load(b.shared("traces/recorded/" + name + ".tcz"))
		c := must(compress.Collapse(ctx, g))
		sizes := fmt.Sprint(g.Len(), c.Len(), must(compress.Fold(ctx, c)).Len(), must(compress.Outline(ctx, g)).Len())
		b.figure(name+": the four sizes", sizes)
	}
	againstStats := func(name, input string) cost {
		outline, stats := b.best(3, b.tracecomp, "outline", input), b.best(3, b.tracecomp, "stats", input)
		b.figure(name, outline)
		b.atMost("  times stats", ratio(outline.wall, stats.wall), 2)
		b.againstRelease(outline, 3, "outline", input)
		return outline
	}
	againstStats("LAMMPS on 27 ranks", b.shared("traces/recorded/lammps-melt-27.tcz"))
	againstStats("miniAMR, without sites", b.shared("traces/dumpi/generated/miniamr_8"))
	for _, c := range []struct{ name, small, large string }{
		{"a stencil, 8 million events", b.stencil(16, 2000), b.stencil(16, 20_000)},
		{"random calls, 4 million events", b.shuffle(16, 12_500, 1), b.shuffle(16, 125_000, 1)},
		{"a million distinct sites", b.distinctSites(100_000), b.distinctSites(1_000_000)},
	} {
		large := againstStats(c.name, c.large)
		b.atMost("  times as long as a tenth of it", ratio(large.wall, b.best(3, b.tracecomp, "outline", c.small).wall), 12)
	}
}

// distinctSites has two ranks that play ping-pong, and never call from the same site twice.
func (b *bench) distinctSites(sites int) string {
	return b.input(fmt.Sprint("sites-", sites), func(folder string) {
		check(os.Mkdir(folder, 0o777))
		for rank := range 2 {
			f := must(os.Create(filepath.Join(folder, fmt.Sprintf("rank-%d.csv", rank))))
			w := bufio.NewWriter(f)
			fmt.Fprintln(w, "function,peer,bytes,site")
			for site := range sites / 2 {
				fmt.Fprintf(w, "%s,%d,8,rank%d+0x%x\n", []string{"MPI_Send", "MPI_Recv"}[(site+rank)%2], 1-rank, rank, site)
			}
			check(w.Flush())
			check(f.Close())
		}
	})
}
