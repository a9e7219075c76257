package main

import "path/filepath"

func benchOTF2(b *bench) {
	anchor := filepath.Join(b.input("otf2-halo", func(path string) {
		writer := b.fresh("otf2_halo")
		b.run("cc", "-O2", b.shared("tools/otf2_halo.c"), "-lopen-trace-format2", "-o", writer)
		b.run(writer, path, "8224")
	}), "traces.otf2")
	decoding := b.best(7, "otf2-print", "--silent", anchor)
	stats := b.best(7, b.tracecomp, "stats", anchor)
	b.figure("otf2-print --silent, five million events", decoding)
	b.figure("tracecomp stats, the same archive", stats)
	b.atMost("time over that of otf2-print", ratio(stats.wall, decoding.wall), 1)
}
