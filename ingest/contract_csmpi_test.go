package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
)

const csmpiSends = "Callstacks for MPI Function: MPI_Send\n0, 0x11 0x25 0x31 0x45 \n2, 0x11 0x25 0x47 \n"

func withCallStacks(stacks, symbols []byte) files {
	poll := func(flag int) dumpiCall { return dumpiCall{dumpiTest, 2, flag, ignored} }
	send := sendTo(dumpiNull, 0, dumpiWorld)
	run := dumpiFiles([]dumpiCall{send, send, send, request(dumpiIsend, dumpiNull, 0, 2), poll(0), poll(1)})
	run["rank_0.csmpi"], run["rank_0.symtab"] = stacks, symbols
	return run
}

func TestCSMPIStacksBecomeSites(t *testing.T) {
	const tests = "Callstacks for MPI Function: MPI_Test\n0, 0x1 \n"
	for _, c := range []struct{ name, stacks, symbols, want string }{
		{"every second call", csmpiSends, "", "|0x11, 0x25, 0x31, 0x45||0x11, 0x25, 0x47||||"},
		{"names", csmpiSends, "0x10\tRuntime::trace()\n0x20\tMPI_Send\n0x30\tsolve(int)\n0x40\tmain\n", "|solve(int), main||main||||"},
		{"another tool's frames", csmpiSends, "0x10\tMPI_Send\n0x20\tNQJ_Send\n0x30\tPMPI_Send\n0x40\tmain\n", "|main||NQJ_Send, main||||"},
		{"successful polls", tests, "", "||||||0x1|"},
		{"all polls", tests + "1, 0x2 \n", "", "|||||0x1|0x2|"},
		{"a cut line", tests + "1, 0x", "", "||||||0x1|"},
		{"another run's", tests + "2, 0x2 \n", "", "|||||||"},
	} {
		var sites []string
		for _, e := range openGraph(t, withCallStacks([]byte(c.stacks), []byte(c.symbols)).save(t, t.TempDir())).Trace().Rank(0).Events() {
			sites = append(sites, e.Site)
		}
		if !slices.Equal(sites, strings.Split(c.want, "|")) {
			t.Errorf("%s: sites are %q, want %q", c.name, sites, c.want)
		}
	}
	folder := withCallStacks([]byte(csmpiSends+"1, 0x1\n"), nil).save(t, t.TempDir())
	if _, err := ingest.Open(t.Context(), folder); err == nil || !strings.HasPrefix(err.Error(), folder+"/rank_0.csmpi: line 4: ") {
		t.Errorf("stacks out of order gave %v", err)
	}
}

func FuzzCSMPI(f *testing.F) {
	f.Add([]byte(csmpiSends), []byte("0x20\tMPI_Send\n"))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, stacks, symbols []byte) {
		checkAnyInput(t, withCallStacks(stacks, symbols).save(t, folder))
	})
}
