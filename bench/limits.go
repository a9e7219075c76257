package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// benchLimits gives the program input past each limit, in files that go on far beyond it.
func benchLimits(b *bench) {
	const (
		csv  = "rank,function,peer,site\n"
		node = `<graphml><key id="f" attr.name="mpi_function"/><graph edgedefault="directed"><node id="a">`
	)
	for _, c := range []struct {
		limit, start, filler string
		size                 int
		output               string
	}{
		{"ranks", csv + "0,init\n2000000000,init\n", "", 0, "out.dot"},
		{"peers", csv + "0,send,2000000000\n", "", 0, "out.dot"},
		{"length of a row", csv + "0,init,,", "x", 1 << 28, "out.dot"},
		{"length of a quoted cell", csv + `0,init,,"`, "x\n", 1 << 28, "out.dot"},
		{"length of an attribute", node + `<data key="f">`, "x", 1 << 28, "out.dot"},
		{"depth of XML", node, "<a>", 1 << 28, "out.dot"},
		{"expansion.zst", csv, "0,barrier,,\n", 1 << 32, "out.dot"},
		{"size of a picture", csv, "0,barrier,,\n", 12 << 20, "out.svg"},
	} {
		input := b.input("past-the-"+strings.ReplaceAll(c.limit, " ", "-"), func(path string) { fillFile(path, c.start, c.filler, c.size) })
		line := capped(1e9, b.tracecomp, "compress", input, "-o", b.fresh(c.output))
		took := fastest(1, func() {
			cmd := exec.Command(line[0], line[1:]...)
			if said, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(said), "limit") {
				fatal(fmt.Errorf("past the %s: %v: %.500s", c.limit, cmd.ProcessState, said))
			}
		})
		b.atMost("seconds to exit 2 within 1 GB: "+strings.TrimSuffix(c.limit, ".zst"), took.Seconds(), 2)
	}
}

func fillFile(path, start, filler string, size int) {
	f := must(os.Create(path))
	defer f.Close()
	w := io.WriteCloser(f)
	if strings.HasSuffix(path, ".zst") {
		w = must(zstd.NewWriter(f))
	}
	must(io.WriteString(w, start))
	for piece := []byte(strings.Repeat(filler, 1<<18)); size > 0; size -= len(piece) {
		must(w.Write(piece))
	}
	check(w.Close())
}
