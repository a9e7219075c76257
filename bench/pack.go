package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

func benchPack(b *bench) {
	for _, name := range []string{"lulesh_8", "miniamr_8", "npb_cg_4", "npb_lu_4"} {
		csv := b.input(name, func(path string) {
			b.run(b.tracecomp, "convert", b.shared("traces/dumpi/generated/"+name), "-o", path)
		})
		archive := b.fresh(name + ".tcz")
		b.run(b.tracecomp, "pack", csv, "-o", archive)
		byXZ := int64(len(b.run("xz", "-9", "-T1", "--stdout", b.joined(csv)).output))
		b.figure(name+": bytes as CSV, with xz -9, as an archive",
			fmt.Sprintf("%s, %s, %s", words.Number(sizeOf(csv)), words.Number(byXZ), words.Number(sizeOf(archive))))
		b.atLeast("  times smaller than xz -9", ratio(byXZ, sizeOf(archive)), 1.8)
		if name == "miniamr_8" {
			b.packSpeed(csv)
		}
	}
	b.figure("halo_trace 64 130 6", "")
	b.packSpeed(b.halo("halo-short", "64", "130", "6"))

	structure := b.fresh("structure.tcz")
	b.run(b.tracecomp, "pack", b.recordedHalo(), "--drop-times", "-o", structure)
	b.atMost("halo.c, 16 ranks, 500 iterations: bytes without times", float64(sizeOf(structure)), 1238)
}

// joined returns one file with all of a folder's, on which xz does better than on each alone.
func (b *bench) joined(folder string) string {
	var all []byte
	for _, entry := range must(os.ReadDir(folder)) {
		all = append(all, must(os.ReadFile(filepath.Join(folder, entry.Name())))...)
	}
	path := b.fresh("joined.csv")
	check(os.WriteFile(path, all, 0o666))
	return path
}

func (b *bench) packSpeed(csv string) {
	archive := b.fresh("timed.tcz")
	packing, xz := b.best(3, b.tracecomp, "pack", csv, "-o", archive), b.run("xz", "-6", "--stdout", b.joined(csv))
	b.figure("  pack, with reading and verifying", packing)
	b.figure("  xz -6", xz)
	b.atMost("  time of pack over that of xz -6", ratio(packing.wall, xz.wall), 1)
	reading := func(path string) time.Duration {
		return fastest(2, func() { must(ingest.Open(context.Background(), path)) }).Round(10 * time.Microsecond)
	}
	fromCSV, fromArchive := reading(csv), reading(archive)
	for range 15 { // in turns, so that a change in the machine's load favours neither
		fromCSV, fromArchive = min(fromCSV, reading(csv)), min(fromArchive, reading(archive))
	}
	b.figure("  reading the CSV, and the archive", fmt.Sprint(fromCSV, ", ", fromArchive))
	b.atMost("  time of reading the archive over that of the CSV", ratio(fromArchive, fromCSV), 1)
}

func (b *bench) recordedHalo() string {
	return b.input("halo-500-iterations", func(path string) {
		program := filepath.Join(b.fresh("halo-8192"), "halo")
		check(os.Mkdir(filepath.Dir(program), 0o777))
		b.run("mpicc.openmpi", "-O2", "-DCELLS=8192", b.shared("programs/halo.c"), "-o", program)
		b.run(b.tracecomp, "record", "-o", path, "--", "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe",
			"--mca", "mpi_yield_when_idle", "1", "--mca", "btl", "self,vader", "-n", "16", program, "500")
	})
}
