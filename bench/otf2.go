package main

import (
	"fmt"
	"path/filepath"
)

// otf2Halo returns the anchor of a halo exchange on 16 ranks. 8,224 steps make five million events.
func (b *bench) otf2Halo(steps int) string {
	return filepath.Join(b.input(fmt.Sprint("otf2-halo-", steps), func(path string) {
		writer := b.fresh("otf2_halo")
		b.run("cc", "-O2", b.shared("tools/otf2_halo.c"), "-lopen-trace-format2", "-o", writer)
		b.run(writer, path, fmt.Sprint(steps))
	}), "traces.otf2")
}

func benchOTF2(b *bench) {
	anchor := b.otf2Halo(8224)
	decoding := b.best(7, "otf2-print", "--silent", anchor)
	stats := b.best(7, b.tracecomp, "stats", anchor)
	b.figure("otf2-print --silent, five million events", decoding)
	b.figure("tracecomp stats, the same archive", stats)
	b.againstRelease(stats, 7, "stats", anchor)
	b.atMost("time over that of otf2-print", ratio(stats.wall, decoding.wall), 0.5)
}
