package main

import "fmt"

// benchEngine compares the speed of the commands that read a long archive with the release's.
func benchEngine(b *bench) {
	halo := b.input("halo-64-6500-6.tcz", func(path string) { b.run(b.tracecomp, "pack", b.haloOf(6500), "-o", path) })
	for _, run := range []struct{ name, path string }{{"the halo", halo}, {"LAMMPS", b.lengthened("lammps-melt-27", 1e7)}} {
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
