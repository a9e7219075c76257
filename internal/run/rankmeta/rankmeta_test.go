package rankmeta

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

const (
	recording = `{"process":"n1-1-2-3","state":"recording","cause":""}   ` + "\n"
	ended     = `{"process":"n1-1-2-3","state":"ended","cause":""}` + "\n"
	window    = `{"name":"world.win1","members":[1,0],"parent":"world","object":"window"}` + "\n"
)

func TestDefineComms(t *testing.T) {
	for _, c := range []struct {
		text    string
		claimed bool
		want    string
	}{
		{ended + window, true, "world.win1 [1 0] window"},
		{recording + window + window[:20], true, "world.win1 [1 0] window"},
		{"", true, "world [] communicator"},
		{"a user's file\n", false, "world [] communicator"},
		{"\x00" + ended[1:], true, "rank-0.meta: line 1: it does not start"},
		{ended + window[:20], true, "rank-0.meta: line 2: unexpected EOF"},
		{ended + strings.Replace(window, "members", "mambers", 1), true, `line 2: json: unknown field "mambers"`},
		{ended + strings.TrimSpace(window) + window, true, "line 2: the line is not one"},
	} {
		folder, b := t.TempDir(), trace.NewBuilder()
		err := os.WriteFile(filepath.Join(folder, "rank-0.meta"), []byte(c.text), 0o600)
		if c.claimed && err == nil {
			err = os.WriteFile(filepath.Join(folder, ClaimName), nil, 0o600)
		}
		if err == nil {
			err = DefineComms(folder, b)
		}
		got := fmt.Sprint(err)
		if run, _ := b.Finish(); err == nil {
			last := run.Comms()[len(run.Comms())-1]
			got = fmt.Sprint(last.Name, " ", last.Members, " ", last.Object)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(ended + window)
	f.Fuzz(func(t *testing.T, text string) {
		if err := read(strings.NewReader(text), trace.NewBuilder()); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
