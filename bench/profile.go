package main

func benchProfile(b *bench) {
	againstStats := func(name, input string) cost {
		profile, stats := b.best(5, b.tracecomp, "profile", input), b.best(5, b.tracecomp, "stats", input)
		b.figure(name, profile)
		b.atMost("  times stats", ratio(profile.wall, stats.wall), 2.5)
		b.againstRelease(profile, 5, "profile", input)
		return profile
	}
	againstStats("LAMMPS on 27 ranks", b.shared("traces/recorded/lammps-melt-27.tcz"))
	againstStats("five million OTF2 events", b.otf2Halo(8224))
	againstStats("a stencil whose clocks are random", b.stencil(16, 12_500))
	small := b.best(5, b.tracecomp, "profile", b.stencil(16, 2000))
	growth := func(name, input string) {
		b.atMost("time for "+name, ratio(b.best(3, b.tracecomp, "profile", input).wall, small.wall), 12)
	}
	growth("ten times the steps", b.stencil(16, 20_000))
	growth("ten times the ranks", b.stencil(160, 2000))
}
