// Package paraver reads the traces that Extrae writes for Paraver: records in a .prv file, and their labels in a .pcf.
//
// The records of all ranks are in one file, ordered by time. A message is one record, at the time of its send, and only its
// times say which calls sent and received it. So the file is first sorted into columns, and then each rank is translated.
package paraver

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is Paraver's row of the table of formats.
var Format = source.Format{Name: "Paraver", Recognise: recognise, Read: read, Divides: true}

const signature = "#Paraver"

var (
	recordsName = regexp.MustCompile(`(?i)\.prv(\.gz|\.zst)?$`)
	anyName     = regexp.MustCompile(`(?i)(\.(prv|pcf|row))?(\.gz|\.zst)?$`)
)

func holdsRecords(text *source.Text) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text.Head), []byte(signature))
}

func recognise(in *source.Input) bool {
	if in.IsFolder() {
		return slices.ContainsFunc(in.Files, recordsName.MatchString)
	}
	return holdsRecords(in.Text) || !in.Stream && isCompanion(in.Path)
}

func isCompanion(path string) bool {
	return (strings.HasSuffix(path, ".pcf") || strings.HasSuffix(path, ".row")) && sibling(path, ".prv") != ""
}

// sibling returns the trace's file with an extension, packed or not, or nothing.
func sibling(path, extension string) string {
	for _, spelled := range []string{extension, extension + ".gz", extension + ".zst", strings.ToUpper(extension)} {
		other := anyName.ReplaceAllLiteralString(path, "") + spelled
		if _, err := os.Stat(other); !errors.Is(err, fs.ErrNotExist) {
			return other
		}
	}
	return ""
}

// locate returns the path of the records.
func locate(in *source.Input) (string, error) {
	if !in.IsFolder() {
		if holdsRecords(in.Text) {
			return in.Path, nil
		}
		return sibling(in.Path, ".prv"), nil
	}
	names := slices.DeleteFunc(slices.Clone(in.Files), func(name string) bool { return !recordsName.MatchString(name) })
	if len(names) > 1 {
		return "", inputerr.Errorf(in.Path, "the folder holds %d Paraver traces, such as %s and %s; give one of them", len(names), names[0], names[1])
	}
	return in.Join(names[0]), nil
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	path, err := locate(in)
	if err != nil {
		return err
	}
	text := in.Text
	if path != in.Path {
		if text, err = source.OpenText(path); err != nil {
			return err
		}
		defer text.Close()
	}
	labels, err := readLabels(path)
	if err != nil {
		return err
	}
	r := &run{builder: b, path: path, labels: labels, partition: in.Partition}
	if err := r.readRecords(ctx, text); err != nil {
		return err
	}
	b.SetHidesWildcards()
	logs := make([]remarks.Log, len(r.own)+1)
	if err := pool.Each(ctx, len(r.own), func(i int) error { return r.translate(ctx, r.own[i], &logs[i+1]) }); err != nil {
		return err
	}
	for i := range r.own {
		logs[0].Merge(&logs[i+1])
	}
	logs[0].Write(b, in.Partition.Team)
	return nil
}

// run is what is known of the whole trace.
type run struct {
	builder   *trace.Builder
	path      string
	labels    *labels
	partition partition.Partition
	header

	ranks, own []*rank
	comms      map[int64]*comm
	functions  []trace.Function
	sites      []string
	// isUnfinished means that the records end before the run did, so a call that has not returned need not be blocked.
	isUnfinished bool
}
