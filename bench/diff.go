package main

func benchDiff(b *bench) {
	halo := b.halo("halo.graphml", "64", "1300", "6")
	for _, c := range []struct{ name, a, b string }{
		{"one halo as GraphML and as CSV", halo, b.halo("halo-csv", "64", "1300", "6")},
		{"halos with 6 and 4 neighbours", halo, b.halo("halo-4.graphml", "64", "1950", "4")},
		{"no call in common", halo, b.shuffle(64, 7900, 1)},
		{"the same calls in unrelated orders", b.shuffle(64, 7900, 1), b.shuffle(64, 7900, 2)},
		{"the same on two ranks", b.shuffle(2, 250_000, 1), b.shuffle(2, 250_000, 2)},
	} {
		one, both := b.best(3, b.tracecomp, "compress", c.a, "-o", b.fresh("one.graphml")), b.best(3, b.tracecomp, "diff", c.a, c.b)
		b.figure("a million vertices each, "+c.name, both)
		b.atMost("  time over that of compress of the first", ratio(both.wall, one.wall), 3)
	}
}
