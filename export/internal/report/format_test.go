package report

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/export/internal/timeline"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

var update = flag.Bool("update", false, "rewrite scripts/format.js")

// typedefs writes Go's types as JSDoc.
type typedefs struct {
	strings.Builder
	written map[reflect.Type]bool
}

func (d *typedefs) of(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return d.object(t)
	case reflect.Slice:
		return d.of(t.Elem()) + "[]"
	case reflect.Array:
		return "[" + strings.Repeat(d.of(t.Elem())+", ", t.Len()-1) + d.of(t.Elem()) + "]"
	case reflect.Map:
		return "Record<string, " + d.of(t.Elem()) + " | undefined>"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64, reflect.Uint8, reflect.Float64:
		return "number"
	}
	panic("the scripts have no type for " + t.String())
}

func (d *typedefs) object(t reflect.Type) string {
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	if renamed := map[string]string{"Data": "Run", "Picture": "Layout"}[name]; renamed != "" {
		name = renamed
	}
	if d.written[t] {
		return name
	}
	d.written[t] = true
	text := "\n/**\n * @typedef {object} " + name + "\n"
	for field := range t.Fields() {
		key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		if optional {
			key = "[" + key + "]"
		}
		if field.IsExported() && key != "-" {
			text += fmt.Sprintf(" * @property {%s} %s\n", d.of(field.Type), key)
		}
	}
	d.WriteString(text + " */\n")
	return name
}

func (p part[T]) property(d *typedefs) string {
	return fmt.Sprintf(" * @property {%s} %s\n", d.of(reflect.TypeFor[T]()), p)
}

func TestTheScriptsKnowTheTypesThatGoWrites(t *testing.T) {
	d := &typedefs{written: map[reflect.Type]bool{}}
	d.WriteString("// What Go hands to the page; data.go says what it means. `go test -run TheTypes -update` writes this file.\n\n")
	fmt.Fprintf(d, "export const Kind = { send: %d, recv: %d, post: %d, collective: %d };\n", trace.Send, trace.Recv, trace.Post, trace.Collective)
	fmt.Fprintf(d, "export const Status = { cancelled: %d, failed: %d, freed: %d };\n", trace.Cancelled, trace.Failed, trace.Freed)
	fmt.Fprintf(d, "export const Activity = { waiting: %d, pointToPoint: %d, collective: %d, other: %d };\n",
		timeline.Waiting, timeline.PointToPoint, timeline.Collective, timeline.OtherCall)
	fmt.Fprintf(d, "export const ANY_PEER = %d;\nexport const NO_PEER = %d;\nexport const ANY_TAG = %d;\n", trace.AnyPeer, trace.NoPeer, trace.AnyTag)
	fmt.Fprintf(d, "export const COLLECTIVE_EDGE = %d;\nexport const ORIGIN = %d;\nexport const FULL_BIN = %d;\n", graph.CollectiveEdge, analyze.MarkOrigin, timeline.FullBin)
	d.of(reflect.TypeFor[data]())
	d.of(reflect.TypeFor[forecastChart]())
	parts := pairsPart.property(d) + passesPart.property(d) + totalsPart.property(d) + pathPart.property(d) + picturePart.property(d) + detailsPart.property(d)
	d.WriteString("\n/**\n * @typedef {object} Parts\n" + parts + " */\n\n/**\n * @typedef {object} Columns\n")
	r := newRun(0, 1, nil)
	tracetest.Must(0, r.analyse(t.Context(), slowRing(t, 2)))
	tracetest.Must(0, r.pack(t.Context(), mostBytes, mostEvents))
	for _, c := range r.Data.Columns {
		fmt.Fprintf(d, " * @property {%s} %s\n", map[bool]string{false: "Int32Array", true: "Float64Array"}[c.Wide], c.Name)
	}
	d.WriteString(" */\n")

	const path = "scripts/format.js"
	if *update {
		tracetest.Must(0, os.WriteFile(path, []byte(d.String()), 0o666))
	}
	if string(tracetest.Must(os.ReadFile(path))) != d.String() {
		t.Errorf("%s is not what Go writes; run this test with -update, and then make lint-page", path)
	}
}
