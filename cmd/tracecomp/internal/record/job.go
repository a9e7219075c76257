package record

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/internal/symbols"
)

const manifestName = "trace.json"

var (
	rankFileName  = regexp.MustCompile(`^rank-(0|[1-9]\d{0,7})\.(csv|events)$`)
	samplesName   = regexp.MustCompile(`^rank-\d{1,8}\.samples$`)
	jobFolderName = regexp.MustCompile(`^job-([2-9]|[1-9]\d{1,8})$`)
)

// markers are the working files that show a recording to be unfinished. A user's file may have such a name, so its start must fit too.
var markers = []struct{ name, start *regexp.Regexp }{
	{exactly(settingsName), regexp.MustCompile(`^binary=\d stack_depth=\d`)},
	{exactly(rankmeta.ClaimName), regexp.MustCompile(`^[0-9a-f]+ \d+\n$`)},
	{rankmeta.Name, regexp.MustCompile("^" + regexp.QuoteMeta(rankmeta.Signature))},
	{regexp.MustCompile("^" + regexp.QuoteMeta(symbols.NotePrefix) + "[0-9a-f]{16}$"), regexp.MustCompile(`^\S* \d+ -?\d+ `)},
}

func exactly(name string) *regexp.Regexp {
	return regexp.MustCompile("^" + regexp.QuoteMeta(name) + "$")
}

// job is the folder of one job, with its files sorted by whose they are.
type job struct {
	folder string
	number int // from 1

	ranks      map[int]string // the file of each rank's events
	samples    []string       // the files of those
	binary     bool           // those are logs
	unfinished bool
	// working is what only a running job needs. The markers come last, which is the order to remove them in.
	working []string
	foreign []string
	later   []int            // the numbers of the jobs whose folders lie in this one
	sizes   map[string]int64 // of what the ranks wrote
}

// readJobs lists the first job, and then the later ones.
func readJobs(folder string) ([]*job, error) {
	first, err := readJob(folder, 1)
	if err != nil {
		return nil, err
	}
	jobs := []*job{first}
	for _, number := range slices.Sorted(slices.Values(first.later)) {
		j, err := readJob(filepath.Join(folder, "job-"+strconv.Itoa(number)), number)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func readJob(folder string, number int) (*job, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	j := &job{folder: folder, number: number, ranks: map[int]string{}, sizes: map[string]int64{}}
	j.binary = slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return rankFileName.MatchString(e.Name()) && isLog(e.Name()) })
	j.unfinished = j.binary
	var found []string // the markers
	for _, e := range entries {
		name, path := e.Name(), filepath.Join(folder, e.Name())
		rank, later := rankFileName.FindStringSubmatch(name), jobFolderName.FindStringSubmatch(name)
		switch {
		case later != nil && e.IsDir() && number == 1:
			j.later = append(j.later, numberIn(later))
		case !e.Type().IsRegular():
			j.foreign = append(j.foreign, path)
		case name == manifestName, name == archiveName:
		case rank != nil && isLog(name) == j.binary:
			j.ranks[numberIn(rank)], j.sizes[name] = path, sizeOf(path)
		case samplesName.MatchString(name):
			j.samples, j.sizes[name] = append(j.samples, path), sizeOf(path)
		case name == appCopyName, name == trialName, name == manifestName+".new", atomicfile.IsDraftName(name):
			j.working = append(j.working, path)
		case isMarker(path):
			found, j.sizes[name] = append(found, path), sizeOf(path)
			j.unfinished = j.unfinished || j.sizes[name] > 0
		default:
			j.foreign = append(j.foreign, path)
		}
	}
	slices.Reverse(found) // which puts the hidden ones last
	j.working = append(j.working, found...)
	return j, nil
}

func isLog(name string) bool { return filepath.Ext(name) == ".events" }

func numberIn(match []string) int {
	number, _ := strconv.Atoi(match[1]) // the patterns allow only numbers that fit
	return number
}

// isMarker also holds for an empty file of such a name, whose writer was killed.
func isMarker(path string) bool {
	for _, m := range markers {
		if !m.name.MatchString(filepath.Base(path)) {
			continue
		}
		f, err := os.Open(path)
		if err != nil {
			return false
		}
		start := make([]byte, 256)
		n, _ := f.Read(start)
		_ = f.Close()
		return n == 0 || m.start.Match(start[:n])
	}
	return false
}

// checkUnchanged fails if a rank has written since the folder was listed, as one on another node may do unseen.
func (j *job) checkUnchanged() error {
	now, err := readJob(j.folder, j.number)
	if err == nil && (!maps.Equal(now.sizes, j.sizes) || !slices.Equal(now.later, j.later)) {
		return ErrStillRunning
	}
	return err
}

func (j *job) awaitRanks(ctx context.Context, deadline time.Time) error {
	for rank, path := range j.ranks {
		for rankmeta.ReadHead(j.folder, rank).MayWrite() || isLocked(path) {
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

// isLocked reports whether a rank, on whichever node, still has its file open. It is false where files have no locks.
func isLocked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	lock := unix.Flock_t{Type: unix.F_RDLCK}
	return unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

// rankFiles returns the paths of the ranks' events.
func (j *job) rankFiles() []string { return slices.Sorted(maps.Values(j.ranks)) }

func (j *job) manifest() string { return filepath.Join(j.folder, manifestName) }

// removeAll removes files and empty folders, in order. They need not exist.
func removeAll(paths []string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func sizeOf(paths ...string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}
