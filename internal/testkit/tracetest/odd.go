package tracetest

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// OddNames are names of functions that some format could take for its own syntax.
var OddNames = []string{`ns::f<"a">\b`, "node", `a&amp;b & 'c' \N\`, "]]>世界", "</script><img src=x>"}

// OddRun returns a run that starts with a call of each odd name, and has a loop and integers that a double or a float would round.
func OddRun() *graph.Graph {
	var first []trace.Event
	for _, name := range OddNames {
		first = append(first, trace.Event{Function: name, Site: name})
	}
	first = append(first, trace.Event{Function: "bcast", Bytes: 9007199254740993}, trace.Event{Function: "reduce", Bytes: 1347793})
	pingPong := func(a, b string, peer int) []trace.Event {
		return slices.Repeat([]trace.Event{{Function: a, Peer: peer}, {Function: b, Peer: peer}}, 2)
	}
	ranks := [][]trace.Event{
		append(first, pingPong("send", "recv", 1)...),
		append([]trace.Event{{Function: "bcast"}, {Function: "reduce"}}, pingPong("recv", "send", 0)...),
	}
	return Must(graph.Build(context.Background(), Must(Build(trace.Selection{}, ranks))))
}

// CheckOddNames fails unless a picture is well-formed and shows every odd name.
func CheckOddNames(t T, svg string) {
	t.Helper()
	var picture struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.NewDecoder(strings.NewReader(svg)).Decode(&picture); err != nil {
		t.Fatal(err, svg)
	}
	for _, name := range OddNames {
		if !slices.Contains(picture.Texts, name) {
			t.Fatal("the picture lacks ", name, " among ", picture.Texts)
		}
	}
}
