package record

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/pool"
)

// Prepare makes the output folder, which must be absent or empty, and returns its absolute path.
// It tries a write, so that a job does not run for hours to record nothing.
func Prepare(folder string) (string, error) {
	const trialBytes = 64 << 10
	if err := atomicfile.CheckEmpty(folder); err != nil {
		return "", err
	}
	trial := filepath.Join(folder, ".tracecomp-trial")
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		err = os.WriteFile(trial, make([]byte, trialBytes), 0o666)
		_ = os.Remove(trial)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%s: cannot write: %w; make room there, or name another folder with -o", folder, failed.Err)
	}
	return filepath.Abs(folder)
}

// Summary says what a run left.
type Summary struct {
	// WorldSize is zero if no rank could state it.
	WorldSize int `json:"world_size"`
	// Ranks left a file, and Unfinished are those of them whose last row is not the return of MPI_Finalize.
	Ranks, Unfinished int
	Bytes             int64
}

// Tidy clears the comments and padding out of the files of a run that was cut
// short or had threads. A file that it cannot rewrite stays as it is, and readable.
func Tidy(ctx context.Context, folder string) (Summary, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return Summary{}, err
	}
	var (
		mu      sync.Mutex
		summary Summary
	)
	if manifest, err := os.ReadFile(filepath.Join(folder, "trace.json")); err == nil {
		_ = json.Unmarshal(manifest, &summary) // the reader of the trace reports damage
	}
	err = pool.Each(ctx, len(entries), func(i int) error {
		if ok, _ := filepath.Match("rank-*.csv", entries[i].Name()); !ok {
			return nil
		}
		path := filepath.Join(folder, entries[i].Name())
		end, size, err := endOf(path)
		if err == nil && !strings.HasSuffix(end, "\n") && rewrite(ctx, path) == nil {
			end, size, err = endOf(path)
		}
		last := end[strings.LastIndexByte(strings.TrimRight(end, "\n#"), '\n')+1:]
		mu.Lock()
		defer mu.Unlock()
		summary.Ranks++
		summary.Bytes += size
		if !strings.HasPrefix(last, "MPI_Finalize,") || strings.Contains(last, ",blocked,") {
			summary.Unfinished++
		}
		return err
	})
	return summary, err
}

// endOf returns enough of a file's end to hold its last row.
func endOf(path string) (end string, size int64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	if size, err = f.Seek(0, io.SeekEnd); err != nil {
		return "", 0, err
	}
	text := make([]byte, min(size, 1024))
	_, err = f.ReadAt(text, size-int64(len(text)))
	return string(text), size, err
}

// rewrite makes a new file, since shortening the old one would kill a rank that still has it mapped.
func rewrite(ctx context.Context, path string) error {
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	return atomicfile.Write(ctx, path, func(f *os.File) error { return copyRows(f, old) })
}

func copyRows(to io.Writer, from io.Reader) error {
	in, out := bufio.NewReader(from), bufio.NewWriter(to)
	for {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		if !bytes.HasPrefix(line, []byte("#")) {
			_, _ = out.Write(line) // Flush reports it
		}
	}
}
