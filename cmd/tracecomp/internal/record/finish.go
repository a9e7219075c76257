package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/trace"
)

// Finish returns these errors without having changed anything.
var (
	ErrNotUnfinished = errors.New("this is not the folder of an unfinished recording")
	ErrNoRank        = errors.New("no rank has written here")
	ErrStillRunning  = errors.New("some ranks are still running")
	errAttended      = errors.New("the record that started the job still runs, and will finish it")
)

// traceMemory is how many bytes of a trace Finish holds. It visits the ranks one by one, and so needs little.
const traceMemory = 8 << 20

// Summary says what a job left.
type Summary struct {
	// Job counts from 1, and Path is where its trace now is.
	Job       int
	Path      string
	WorldSize int
	// Ranks left a file, and Unfinished are those of them whose last event is not the return of MPI_Finalize.
	Ranks, Unfinished int
	Bytes             int64
	// Remarks are for the user.
	Remarks []string
}

// Finish turns what each job wrote into a trace that needs nothing else, once the ranks have ended.
// CSV files become plain, and trace.json gains the communicators and the sites' source lines. A folder of
// binary logs is replaced by an archive. If Finish fails or is killed, nothing is lost, and it can run again.
//
// Ranks may outlive a launcher that was interrupted, so Finish waits for them as long as its patience.
// The last job's trace keeps the time at which it was stopped, unless that is zero.
func Finish(ctx context.Context, output string, stopped time.Time, patience time.Duration) ([]Summary, error) {
	folder, err := atomicfile.Target(output)
	switch {
	case err != nil:
		return nil, err
	case isFolder(folder):
	case isFolder(folder + asideSuffix):
		return resumeArchives(ctx, folder)
	default:
		return nil, ErrNotUnfinished
	}
	jobs, err := endedJobs(ctx, folder, patience)
	if err != nil {
		return nil, err
	}
	started := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !j.unfinished || len(j.ranks) == 0 })
	if len(started) == 0 {
		return nil, ErrNoRank
	}
	if !stopped.IsZero() {
		if err := storeEnd(ctx, started[len(started)-1].manifest(), stopped); err != nil {
			return nil, err
		}
	}
	if started[0].binary {
		return finishArchives(ctx, folder, jobs)
	}
	return finishCSVs(ctx, jobs)
}

// endedJobs waits for the jobs of an unfinished recording, and lists them.
func endedJobs(ctx context.Context, folder string, patience time.Duration) ([]*job, error) {
	jobs, err := readJobs(folder)
	switch {
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(jobs, func(j *job) bool { return j.unfinished }):
		return nil, ErrNotUnfinished
	case isAttended(folder):
		return nil, errAttended
	}
	deadline := time.Now().Add(patience)
	for _, j := range jobs {
		if err := j.awaitRanks(ctx, deadline); err != nil {
			return nil, err
		}
	}
	ended, err := readJobs(folder)
	if err == nil && !slices.EqualFunc(jobs, ended, func(a, b *job) bool { return len(a.ranks) == len(b.ranks) }) {
		return endedJobs(ctx, folder, time.Until(deadline)) // more ranks have started meanwhile
	}
	return ended, err
}

func isFinalized(last trace.Event) bool {
	return last.Function == "MPI_Finalize" && last.Status == trace.Returned
}

// scan reads a job's trace, and returns it with its summary.
func (j *job) scan(ctx context.Context, path string) (Summary, *trace.Trace, error) {
	run, err := ingest.Open(ctx, path, ingest.Memory(traceMemory))
	if err != nil {
		return Summary{}, nil, err
	}
	if slices.ContainsFunc(run.Notes(), isRunning) {
		return Summary{}, nil, ErrStillRunning
	}
	return j.summarize(path, run), run, nil
}

func (j *job) summarize(path string, run *trace.Trace) Summary {
	ranks, notes := max(len(run.Ranks()), len(j.ranks)), run.Notes()
	s := Summary{Job: j.number, Path: path, WorldSize: run.WorldSize(), Ranks: ranks, Unfinished: ranks}
	for _, r := range run.Ranks() {
		if r.Len() > 0 && isFinalized(r.Event(r.Len()-1)) {
			s.Unfinished--
		}
	}
	for _, n := range notes {
		if n.Kind == trace.NoteRemark {
			s.Remarks = append(s.Remarks, n.Text)
		}
	}
	if i := slices.IndexFunc(notes, j.isStop); i >= 0 {
		s.Remarks = append(s.Remarks, notes[i].Text)
	}
	return s
}

func isRunning(n trace.Note) bool { return n.Kind == trace.NoteRunning }

// isStop reports whether a note says that a rank's recording stopped, which leaves its file whole.
func (j *job) isStop(n trace.Note) bool {
	return n.Kind == trace.NoteTruncated && n.Text == rankmeta.ReadHead(j.folder, n.Rank).StopText(n.Rank)
}

// checkOwn refuses the files that are not the recorder's, of those that would be read or replaced.
func (j *job) checkOwn(matters func(name string) bool) error {
	for _, path := range j.foreign {
		if matters(filepath.Base(path)) {
			return fmt.Errorf("%s is not the recorder's own file; move it out of the folder", path)
		}
	}
	return nil
}

func storeEnd(ctx context.Context, path string, stopped time.Time) error {
	if !isFile(path) { // the job ended before any rank had written it
		return nil
	}
	return changeManifest(ctx, path, func(keys map[string]json.RawMessage) error {
		keys["ended_unix_ns"] = fmt.Append(nil, stopped.UnixNano())
		return nil
	})
}

// changeManifest keeps the keys that change leaves alone, known or not.
func changeManifest(ctx context.Context, path string, change func(keys map[string]json.RawMessage) error) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte("{}")
	} else if err != nil {
		return err
	}
	keys := map[string]json.RawMessage{}
	if err = json.Unmarshal(text, &keys); err == nil && keys == nil {
		err = errors.New("it holds no object")
	}
	if err == nil {
		err = change(keys)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.WriteDurable(ctx, path, func(f *os.File) error { return json.NewEncoder(f).Encode(keys) })
}
