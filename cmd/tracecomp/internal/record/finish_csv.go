package record

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// finishCSVs takes the first job last, because its settings mark the whole output as taken.
func finishCSVs(ctx context.Context, jobs []*job) (summaries []Summary, err error) {
	for _, j := range slices.Backward(jobs) {
		if !j.unfinished || len(j.ranks) == 0 || j.binary {
			continue
		}
		s, err := j.finishCSV(ctx)
		if err != nil {
			return nil, err
		}
		summaries = slices.Insert(summaries, 0, s)
	}
	return summaries, nil
}

func (j *job) finishCSV(ctx context.Context) (Summary, error) {
	if err := j.checkOwn(func(name string) bool { return name == manifestName || rankFileName.MatchString(name) }); err != nil {
		return Summary{}, err
	}
	s, run, err := j.scan(ctx, j.folder)
	if err == nil {
		err = j.checkUnchanged()
	}
	files := j.rankFiles()
	if err == nil {
		err = pool.Each(ctx, len(files), func(i int) error { return tidy(ctx, files[i]) })
	}
	if err == nil {
		err = storeManifest(ctx, j.manifest(), run)
	}
	if err == nil {
		err = j.storeSamples(ctx, run)
	}
	if err != nil {
		return Summary{}, err
	}
	s.Bytes = sizeOf(files...) + sizeOf(j.samples...)
	return s, removeAll(j.working)
}

// storeSamples gives the samples' stacks the names that the manifest has for them.
func (j *job) storeSamples(ctx context.Context, run *trace.Trace) error {
	return pool.Each(ctx, len(run.Ranks()), func(i int) error {
		r := run.Ranks()[i]
		if !r.HasSamples() {
			return nil
		}
		path := filepath.Join(j.folder, fmt.Sprintf("rank-%d.samples", r.Number()))
		return atomicfile.WriteDurable(ctx, path, func(f *os.File) error { return r.WriteSamples(f) })
	})
}

// storeManifest keeps the sites that the file has. An earlier Finish stored them, and may have begun to remove the modules' notes.
func storeManifest(ctx context.Context, path string, run *trace.Trace) error {
	manifest, err := run.Manifest()
	if err != nil {
		return err
	}
	return changeManifest(ctx, path, func(keys map[string]json.RawMessage) error {
		var fresh map[string]json.RawMessage
		if err := json.Unmarshal(manifest, &fresh); err != nil {
			return err
		}
		if keys["sites"] != nil {
			delete(fresh, "sites")
			delete(fresh, "frames")
			delete(fresh, "stacks")
		}
		maps.Copy(keys, fresh)
		return nil
	})
}

// tidy clears the recorder's comments and padding out of the CSV file of a rank that was cut short or had threads.
// It makes a new file, since shortening the old one would kill a rank that still has it mapped.
func tidy(ctx context.Context, path string) error {
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	size, err := old.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return err
	}
	last := make([]byte, 1)
	if _, err := old.ReadAt(last, size-1); err != nil || last[0] != 0 && last[0] != '#' {
		return err
	}
	return atomicfile.Write(ctx, path, func(f *os.File) error { return copyRows(f, io.NewSectionReader(old, 0, size), path) })
}

// withdrawnRow starts a row whose first byte the recorder has replaced.
const withdrawnRow = "#PI_"

func copyRows(to io.Writer, from io.Reader, path string) error {
	in, out := bufio.NewReader(from), bufio.NewWriter(to) // Flush reports a failed write
	for number := 1; ; number++ {
		line, err := in.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF):
			if !bytes.HasPrefix(line, []byte("#")) { // in which the next row was being built
				_, _ = out.Write(bytes.TrimRight(line, "\x00"))
			}
			return out.Flush()
		case err != nil:
			return err
		case bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("%s: line %d: the file is damaged: the line has zero bytes", path, number)
		case !bytes.HasPrefix(line, []byte(withdrawnRow)):
			_, _ = out.Write(line)
		}
	}
}
