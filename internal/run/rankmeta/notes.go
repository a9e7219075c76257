package rankmeta

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/tracecomp/tracecomp/trace"
)

// leakStart starts a line that counts the handles which one call made, and the rank never freed.
const leakStart = `{"leaked":`

type leak struct {
	Leaked         int
	Function, Site string
}

func parseLeak(line []byte) (l leak, err error) {
	err = json.Unmarshal(line, &l)
	return l, err
}

// NoteRank tells the builder what a rank says of itself: its host, that its recording stopped, how many threads it has, and what it never freed.
// Call it after the rank's last event. It passes the sites that it names to defineSite. Damage is left to DefineComms to report.
func NoteRank(folder string, rank int, b *trace.Builder, defineSite func(string)) {
	h := ReadHead(folder, rank)
	b.NoteHost(rank, h.Process.Host())
	if h.State == "recording" && h.Threads > 1 {
		b.Note(trace.Note{Kind: trace.NoteThreads, Rank: rank, Text: "the rank has several threads", Count: h.Threads})
	}
	if text := h.StopText(rank); text != "" {
		b.Note(trace.Note{Kind: trace.NoteTruncated, Rank: rank, Event: max(b.Rank(rank).Position()-1, 0), Text: text})
	}
	text, _ := os.ReadFile(pathOf(folder, rank))
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte(leakStart)) {
			continue
		}
		if l, err := parseLeak(line); err == nil {
			defineSite(l.Site)
			b.Note(trace.Note{Kind: trace.NoteLeak, Rank: rank, Text: l.Function, Site: l.Site, Count: l.Leaked})
		}
	}
}
