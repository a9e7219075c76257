package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/trace"
)

// A folder of logs becomes an archive in four steps. They need only renames, which NFS and Lustre have too.
//
//  1. Each job's archive is written into its folder, read back, and put on disk.
//  2. The folder is moved aside. Before this, a new Finish starts anew; after it, one goes on from here.
//  3. The archives are moved to their names.
//  4. The logs are removed.
const (
	// ArchiveSuffix ends the name of an output that becomes an archive.
	ArchiveSuffix = ".tcz"
	archiveName   = ".tracecomp-archive"
	asideSuffix   = ".tracecomp-logs"
)

// archivePath returns the name of a job's archive: the output for the first job, and run-job-2.tcz beside run.tcz for the second.
func (j *job) archivePath(output string) string {
	if j.number == 1 {
		return output
	}
	return fmt.Sprintf("%s-job-%d%s", strings.TrimSuffix(output, ArchiveSuffix), j.number, ArchiveSuffix)
}

func errExists(path string) error {
	return fmt.Errorf("%s exists, and record replaces no file; move it away", path)
}

func finishArchives(ctx context.Context, output string, jobs []*job) (summaries []Summary, err error) {
	if exists(output + asideSuffix) {
		return nil, errExists(output + asideSuffix)
	}
	for _, j := range jobs {
		if err := j.checkOwn(func(string) bool { return true }); err != nil {
			return nil, err
		}
		if !j.binary && (len(j.ranks) > 0 || !j.unfinished && exists(j.manifest())) {
			return nil, fmt.Errorf("%s holds no logs of the recorder; move it out of the folder", j.folder)
		}
		if j.number > 1 && exists(j.archivePath(output)) {
			return nil, errExists(j.archivePath(output))
		}
	}
	defer func() {
		for _, j := range jobs {
			if err != nil {
				_ = os.Remove(filepath.Join(j.folder, archiveName)) // it is still there only if step 2 was not reached
			}
		}
	}()
	for _, j := range jobs {
		if len(j.ranks) == 0 {
			continue
		}
		s, err := j.writeArchive(ctx, output)
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, s)
	}
	for _, j := range jobs {
		if err := j.checkUnchanged(); err != nil {
			return nil, err
		}
	}
	if err := os.Rename(output, output+asideSuffix); err != nil {
		return nil, err
	}
	return summaries, replaceLogs(output)
}

func (j *job) writeArchive(ctx context.Context, output string) (Summary, error) {
	t, err := ingest.Open(ctx, j.folder, ingest.Memory(traceMemory))
	if err == nil {
		err = j.checkReadWhole(t.Notes())
	}
	if err != nil {
		return Summary{}, err
	}
	path := filepath.Join(j.folder, archiveName)
	err = atomicfile.WriteDurable(ctx, path, func(draft *os.File) error {
		if err := j.keepPrivate(draft, output); err != nil {
			return err
		}
		return archive.WriteFile(ctx, draft.Name(), t) // which keeps the permissions of the file that it replaces
	})
	s := j.summarize(j.archivePath(output), t)
	s.Bytes = sizeOf(path)
	return s, err
}

// checkReadWhole fails if a log holds bytes that the archive would lack.
func (j *job) checkReadWhole(notes []trace.Note) error {
	if slices.ContainsFunc(notes, isRunning) {
		return ErrStillRunning
	}
	for _, n := range notes {
		if n.Kind == trace.NoteTruncated && !j.isStop(n) && sizeOf(j.ranks[n.Rank]) > 0 {
			return fmt.Errorf("%s: %s; tracecomp pack can store what is readable under another name", filepath.Base(j.folder), n.Text)
		}
	}
	return nil
}

// keepPrivate shuts everyone out of an archive who cannot read all that it is made from.
func (j *job) keepPrivate(draft *os.File, output string) error {
	own, err := draft.Stat()
	if err != nil {
		return err
	}
	var sources []fs.FileInfo
	for _, path := range slices.Concat([]string{output, j.folder, j.manifest()}, j.rankFiles(), j.samples, j.working) {
		info, err := os.Stat(path)
		if err == nil && !atomicfile.IsDraftName(info.Name()) {
			sources = append(sources, info)
		} else if err != nil && (path == output || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return atomicfile.Restrict(draft, own.Mode(), sources...)
}

// replaceLogs takes steps 3 and 4.
func replaceLogs(output string) error {
	jobs, err := readJobs(output + asideSuffix)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		written, path := filepath.Join(j.folder, archiveName), j.archivePath(output)
		switch {
		case exists(written) && exists(path):
			return errExists(path)
		case exists(written):
			if err := os.Rename(written, path); err != nil {
				return err
			}
		case len(j.ranks) > 0 && !isFile(path):
			return fmt.Errorf("%s was moved or removed; the logs that it was made from are in %s", path, j.folder)
		}
	}
	atomicfile.SyncFolder(filepath.Dir(output))
	for _, j := range slices.Backward(jobs) {
		if err := removeAll(slices.Concat(j.rankFiles(), j.samples, []string{j.manifest()}, j.working, []string{j.folder})); err != nil {
			return err
		}
	}
	return nil
}

// resumeArchives completes a Finish that was killed after step 2.
func resumeArchives(ctx context.Context, output string) (summaries []Summary, err error) {
	jobs, err := readJobs(output + asideSuffix)
	if err == nil {
		err = replaceLogs(output)
	}
	if err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if path := j.archivePath(output); isFile(path) {
			s, _, err := j.scan(ctx, path)
			if err != nil {
				return nil, err
			}
			s.Bytes = sizeOf(path)
			summaries = append(summaries, s)
		}
	}
	return summaries, nil
}
