package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/symbols"
	"github.com/tracecomp/tracecomp/trace"
)

const manifestName = "trace.json"

var rankFileName = regexp.MustCompile(`^rank-\d+\.(csv|events)$`)

// ErrStillRunning is returned by Finish if some rank does not end.
var ErrStillRunning = errors.New("some ranks are still running")

// Summary says what a run left.
type Summary struct {
	WorldSize int
	// Ranks left a file, and Unfinished are those of them whose last event is not the return of MPI_Finalize.
	Ranks, Unfinished int
	Bytes             int64
	// Remarks are for the user.
	Remarks []string
}

// Finish turns what a job wrote into a trace that needs nothing else, once its ranks have ended.
// CSV files become plain, and trace.json gains the sites' source lines. A folder of binary logs
// is replaced by an archive of the same name. After an error the folder is still readable.
//
// Ranks may outlive a launcher that was interrupted, so Finish waits for them as long as its patience.
// The trace keeps the time at which the job was stopped, unless that is zero.
func Finish(ctx context.Context, folder string, stopped time.Time, patience time.Duration) (Summary, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return Summary{}, err
	}
	files, err := filesIn(folder, rankFileName.MatchString)
	if err != nil {
		return Summary{}, err
	}
	if len(files) == 0 {
		return Summary{}, removeFiles(folder, isWorkingFile)
	}
	if err := awaitRanks(ctx, files, patience); err != nil {
		return Summary{}, err
	}
	if !stopped.IsZero() {
		if err := storeEnd(ctx, filepath.Join(folder, manifestName), stopped); err != nil {
			return Summary{}, err
		}
	}
	if filepath.Ext(files[0]) == ".csv" {
		return finishCSV(ctx, folder, files)
	}
	return finishArchive(ctx, folder, files)
}

// isWorkingFile holds for what only a running job needs.
func isWorkingFile(name string) bool {
	return name == settingsName || name == appCopyName || strings.HasPrefix(name, symbols.NotePrefix)
}

func filesIn(folder string, wanted func(name string) bool) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if wanted(e.Name()) {
			paths = append(paths, filepath.Join(folder, e.Name()))
		}
	}
	return paths, err
}

func removeFiles(folder string, wanted func(name string) bool) error {
	paths, err := filesIn(folder, wanted)
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

func awaitRanks(ctx context.Context, files []string, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for _, path := range files {
		for isLocked(path) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if time.Now().After(deadline) {
				return ErrStillRunning
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	return nil
}

// isLocked reports whether a rank still has its file open. It is false where files have no locks.
func isLocked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	lock := unix.Flock_t{Type: unix.F_RDLCK}
	return unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

func isFinalized(last trace.Event) bool {
	return last.Function == "MPI_Finalize" && last.Status == trace.Returned
}

func summarize(worldSize int, notes []trace.Note, files []string, finalized int) Summary {
	s := Summary{WorldSize: worldSize, Ranks: len(files), Unfinished: len(files) - finalized}
	for _, n := range notes {
		if n.Kind == trace.NoteRemark {
			s.Remarks = append(s.Remarks, n.Text)
		}
	}
	return s
}

func sizeOf(paths ...string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

func finishArchive(ctx context.Context, folder string, files []string) (Summary, error) {
	isOwn := func(name string) bool {
		return isWorkingFile(name) || rankFileName.MatchString(name) || strings.HasPrefix(name, manifestName)
	}
	if others, _ := filesIn(folder, func(name string) bool { return !isOwn(name) }); len(others) > 0 {
		return Summary{}, fmt.Errorf("%s is not the recorder's, so the folder cannot be replaced", others[0])
	}
	t, err := ingest.Open(ctx, folder)
	if err != nil {
		return Summary{}, err
	}
	finalized := slices.DeleteFunc(slices.Clone(t.Ranks()), func(r *trace.Rank) bool { return !isFinalized(r.Event(r.Len() - 1)) })
	s := summarize(t.WorldSize(), t.Notes(), files, len(finalized))
	draft := filepath.Join(filepath.Dir(folder), fmt.Sprintf(".%s.%d", filepath.Base(folder), os.Getpid()))
	if err := archive.WriteFile(ctx, draft, t); err != nil {
		return Summary{}, err
	}
	if err := exchange(draft, folder); err != nil {
		return Summary{}, errors.Join(err, os.Remove(draft))
	}
	s.Bytes = sizeOf(folder)
	return s, errors.Join(removeFiles(draft, isOwn), os.Remove(draft))
}

// exchangeInSteps gives each of two files the other's name.
func exchangeInSteps(a, b string) error {
	aside := a + ".logs"
	if err := os.Rename(b, aside); err != nil {
		return err
	}
	if err := os.Rename(a, b); err != nil {
		return errors.Join(err, os.Rename(aside, b))
	}
	return os.Rename(aside, a)
}

func finishCSV(ctx context.Context, folder string, files []string) (Summary, error) {
	if err := pool.Each(ctx, len(files), func(i int) error { return tidy(ctx, files[i]) }); err != nil {
		return Summary{}, err
	}
	var finalized atomic.Int64
	run, err := ingest.Scan(ctx, folder, func(_ int, events iter.Seq2[int, trace.Event]) error {
		var last trace.Event
		for _, e := range events {
			last = e
		}
		if isFinalized(last) {
			finalized.Add(1)
		}
		return nil
	})
	if err != nil {
		return Summary{}, err
	}
	s := summarize(run.WorldSize, run.Notes, files, int(finalized.Load()))
	s.Bytes = sizeOf(files...)
	if err := storeSites(ctx, filepath.Join(folder, manifestName), run.Manifest); err != nil {
		return Summary{}, err
	}
	return s, removeFiles(folder, isWorkingFile)
}

// storeSites writes a manifest without its notes, which a reader makes anew.
func storeSites(ctx context.Context, path string, manifest []byte) error {
	return writeManifest(ctx, path, manifest, func(keys map[string]json.RawMessage) { delete(keys, "notes") })
}

func storeEnd(ctx context.Context, path string, stopped time.Time) error {
	manifest, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) { // the job ended before any rank had written it
		return nil
	} else if err != nil {
		return err
	}
	return writeManifest(ctx, path, manifest, func(keys map[string]json.RawMessage) {
		keys["ended_unix_ns"] = fmt.Append(nil, stopped.UnixNano())
	})
}

func writeManifest(ctx context.Context, path string, manifest []byte, change func(keys map[string]json.RawMessage)) error {
	keys := map[string]json.RawMessage{}
	if err := json.Unmarshal(manifest, &keys); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	change(keys)
	return atomicfile.Write(ctx, path, func(f *os.File) error { return json.NewEncoder(f).Encode(keys) })
}
