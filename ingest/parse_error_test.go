package ingest_test

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/tcz"
	"github.com/tracecomp/tracecomp/trace"
)

func TestEveryReaderReturnsAParseError(t *testing.T) {
	for _, c := range []struct {
		format string
		files  files
		entry  string
		want   ingest.ParseError
		text   string // what follows the file's name
	}{
		{"CSV", files{"rank-0.csv": []byte("function,peer\ninit,\nsend,x\n")}, "",
			ingest.ParseError{File: "rank-0.csv", Line: 3, Offset: -1}, `: line 3: peer "x" is not a number`},
		{"trace.json", files{"trace.json": []byte(`{"version": ]`)}, "",
			ingest.ParseError{File: "trace.json", Offset: 13}, ": byte 13: invalid character"},
		{"GraphML", files{"g.graphml": []byte(graphWith(`<node id="a"/>`))}, "g.graphml",
			ingest.ParseError{File: "g.graphml", Line: 3, Offset: -1}, `: line 3: node "a": it has no process_id`},
		{"SimGrid", files{"t.txt": []byte("0 init\n0 send x 0 1 1\n")}, "t.txt",
			ingest.ParseError{File: "t.txt", Line: 2, Offset: -1}, ": line 2: argument 1 of send"},
		{"SimGrid's dialects", files{"t.txt": []byte("0 send 1 0 1 1\n1 recv 0 1\n")}, "t.txt",
			ingest.ParseError{File: "t.txt", Line: 2, Offset: -1}, ": line 2: this line lacks arguments"},
		{"DUMPI", files{"r-0000.bin": []byte("\xff\xaa\xddDUMPI"), "r-0001.bin": []byte("something else")}, "",
			ingest.ParseError{File: "r-0001.bin", Offset: 0}, ": byte 0: this is not a DUMPI rank file"},
		{"OTF2", files{"t.otf2": []byte("\x03\x00OTF2\x00" + strings.Repeat("\x00", 30))}, "",
			ingest.ParseError{File: "t.otf2", Offset: 1}, ": byte 1: 0x0 is no byte order mark"},
		{"archive", files{"r.tcz": []byte(tcz.Signature + strings.Repeat("\x63", 30))}, "r.tcz",
			ingest.ParseError{File: "r.tcz", Offset: 8}, ": byte 8: " + archive.ErrVersion.Error()},
		{"no format", files{"notes.md": []byte("hello")}, "",
			ingest.ParseError{Offset: -1}, ": the folder holds no trace"},
	} {
		folder := c.files.save(t, t.TempDir())
		_, err := ingest.Open(t.Context(), filepath.Join(folder, c.entry))
		file := filepath.Join(folder, c.want.File)
		got, ok := errors.AsType[*ingest.ParseError](err)
		if !ok || got.File != file || got.Line != c.want.Line || got.Offset != c.want.Offset || !strings.HasPrefix(err.Error(), file+c.text) {
			t.Errorf("%s: got %#v: %v", c.format, got, err)
		}
		if c.format == "archive" && !errors.Is(err, archive.ErrVersion) {
			t.Errorf("%v hides its cause", err)
		}
	}
}

func TestOtherFailuresAreNoParseErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, missing := ingest.Open(t.Context(), filepath.Join(t.TempDir(), "absent"))
	_, stopped := ingest.Read(cancelled, strings.NewReader(cleanCSV), "in")
	_, empty := ingest.Read(t.Context(), strings.NewReader(cleanCSV), "in", ingest.Select(trace.Selection{Ranks: trace.NewRankSet(9)}))
	for _, err := range []error{missing, stopped, empty} {
		if _, isTyped := errors.AsType[*ingest.ParseError](err); isTyped || err == nil {
			t.Errorf("got %#v", err)
		}
	}
	if !errors.Is(missing, fs.ErrNotExist) || !errors.Is(stopped, context.Canceled) {
		t.Errorf("a cause is hidden: %v; %v", missing, stopped)
	}
}
