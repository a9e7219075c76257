package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// benchEngine compares the speed of the commands that read a long archive with the release's.
func benchEngine(b *bench) {
	for _, run := range []struct{ name, path string }{{"the halo", b.releasedHalo()}, {"LAMMPS", b.releasedLAMMPS()}} {
		for _, c := range []struct {
			command string
			target  float64
		}{{"stats", 2}, {"check", 1.6}, {"outline", 1.4}, {"pack", 1.3}} {
			// The two take turns, so that a slow minute of the machine hits both.
			on := func(program string) cost { return b.run(b.commandLine(program, c.command, run.path)...) }
			own, release := on(b.tracecomp), on(b.release)
			for range 2 {
				own, release = own.or(on(b.tracecomp)), release.or(on(b.release))
			}
			b.figure(c.command+" of "+run.name+", and the release's", fmt.Sprint(own, "; ", release))
			b.atLeast("  times as fast", ratio(release.wall, own.wall), c.target)
		}
	}
	b.fresh("out")
}

func (b *bench) releasedHalo() string {
	return b.input("halo-released.tcz", func(path string) { b.run(b.release, "pack", b.haloOf(6500), "-o", path) })
}

func (b *bench) releasedLAMMPS() string {
	return b.input("lammps-released.tcz", func(path string) { b.packForRelease(b.lengthened("lammps-melt-27", 1e7), path) })
}

// packForRelease is for a run that has nothing which the release's formats lack.
func (b *bench) packForRelease(input, path string) {
	folder := b.fresh("out")
	b.run(b.tracecomp, "convert", input, "-o", folder)
	manifest := filepath.Join(folder, "trace.json")
	check(os.WriteFile(manifest, regexp.MustCompile(`"version":\d+`).ReplaceAll(must(os.ReadFile(manifest)), []byte(`"version":2`)), 0o600))
	b.run(b.release, "pack", folder, "-o", path)
}
