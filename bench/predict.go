package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const platform = `<?xml version='1.0'?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-%d" speed="1Gf" bw="10GBps" lat="5us"/></platform>`

func benchPredict(b *bench) {
	compare := func(name, input string, ranks int) {
		predict := b.best(5, b.tracecomp, "predict", input, "--latency", "10us")
		b.figure(name, predict)
		b.atMost("  times profile", ratio(predict.wall, b.best(5, b.tracecomp, "profile", input).wall), 1)

		folder := b.fresh("simgrid")
		b.run(b.tracecomp, "convert", input, "--to", "simgrid", "-o", folder)
		check(os.WriteFile(filepath.Join(folder, "platform.xml"), fmt.Appendf(nil, platform, ranks-1), 0o666))
		replay := b.best(2, "env", "-C", folder, "smpirun", "-np", fmt.Sprint(ranks), "-platform", "platform.xml", "-replay", "trace.txt")
		b.figure("  smpirun -replay", replay)
		b.atLeast("  times as fast as that", ratio(replay.wall, predict.wall), 10)
	}
	compare("LAMMPS on 27 ranks", b.shared("traces/recorded/lammps-melt-27.tcz"), 27)
	compare("half a million OTF2 events of a halo", b.otf2Halo(822), 16)
}
