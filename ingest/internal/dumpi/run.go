package dumpi

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

const maxMeta = 1 << 20

var (
	rankFileName = regexp.MustCompile(`^(.*)-(\d{4,9})\.bin$`)
	metaLine     = regexp.MustCompile(`(?mi)(^|\r)\s*(numprocs|fileprefix)\s*=`)
)

// run is where the files of a run are.
type run struct {
	size  int // zero if no .meta file states it
	files map[int]string
}

func recognise(in *source.Input) bool {
	if !in.IsFolder() {
		return isRankFile(in.Text.Head) || metaLine.Match(in.Text.Head) && !bytes.HasPrefix(bytes.TrimSpace(in.Text.Head), []byte("<"))
	}
	return slices.ContainsFunc(in.Files, func(name string) bool {
		if !rankFileName.MatchString(name) && !isMetaName(name) {
			return false
		}
		text, err := source.OpenText(in.Join(name))
		if err != nil {
			return false
		}
		defer text.Close()
		return isRankFile(text.Head) || metaLine.Match(text.Head)
	})
}

func isRankFile(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
func isMetaName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".meta") }

// locate finds the run that the input is the folder, the .meta file or a rank's file of.
func locate(in *source.Input) (*run, error) {
	if in.Stream {
		return nil, inputerr.Errorf(in.Path, "a DUMPI trace is several files; give its folder or its .meta file")
	}
	folder := in
	if !in.IsFolder() {
		var err error
		if folder, err = source.Open(filepath.Dir(in.Path)); err != nil {
			return nil, err
		}
	}
	runs, err := rankFiles(folder)
	if err != nil {
		return nil, err
	}
	prefixes := slices.Sorted(maps.Keys(runs))
	switch {
	case !in.IsFolder() && !isRankFile(in.Text.Head):
		return describedRun(in.Path, runs)
	case !in.IsFolder():
		parts := rankFileName.FindStringSubmatch(filepath.Base(in.Path))
		if parts == nil || runs[parts[1]] == nil {
			return nil, inputerr.Errorf(in.Path, "a DUMPI rank file must be uncompressed and named PREFIX-0000.bin, as only the name gives its rank")
		}
		prefixes = parts[1:2]
	case len(prefixes) > 1:
		return nil, inputerr.Errorf(in.Path, "the folder holds %d DUMPI runs (%s); give the .meta file of one", len(prefixes), strings.Join(prefixes, ", "))
	case len(prefixes) == 0:
		return nil, inputerr.Errorf(in.Path, "the folder has a DUMPI .meta file but no rank file, named PREFIX-0000.bin and so on")
	}
	metas := slices.DeleteFunc(slices.Clone(folder.Files), func(name string) bool { return !isMetaName(name) })
	for _, name := range metas {
		ours := strings.TrimSuffix(name, filepath.Ext(name)) == prefixes[0] || len(runs) == 1 && len(metas) == 1
		if info, err := os.Stat(folder.Join(name)); ours && (err != nil || info.Size() > 0) {
			return describedRun(folder.Join(name), runs)
		}
	}
	return &run{files: runs[prefixes[0]]}, nil
}

// rankFiles returns a folder's rank files, by prefix and rank.
func rankFiles(folder *source.Input) (map[string]map[int]string, error) {
	runs := map[string]map[int]string{}
	for _, name := range folder.Files {
		parts := rankFileName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		if runs[parts[1]] == nil {
			runs[parts[1]] = map[int]string{}
		}
		rank, _ := strconv.Atoi(parts[2]) // nine digits always fit
		if other, taken := runs[parts[1]][rank]; taken {
			return nil, inputerr.Errorf(folder.Join(name), "rank %d also has the file %s", rank, other)
		}
		runs[parts[1]][rank] = folder.Join(name)
	}
	return runs, nil
}

func describedRun(metaPath string, runs map[string]map[int]string) (*run, error) {
	values, err := readMeta(metaPath)
	if err != nil {
		return nil, err
	}
	var r run
	if stated, ok := values["numprocs"]; ok {
		r.size, err = strconv.Atoi(stated)
		if err != nil || r.size < 1 || r.size > trace.MaxRanks {
			return nil, inputerr.Errorf(metaPath, "numprocs is %.40q, not a number of ranks from 1 to %d", stated, trace.MaxRanks)
		}
	}
	var version []int
	for _, key := range []string{"version", "subversion", "subsubversion"} {
		if n, err := strconv.Atoi(values[key]); err == nil {
			version = append(version, n)
		}
	}
	if len(version) == len(oldestVersion) {
		if err := checkVersion(version); err != nil {
			return nil, source.Describe(metaPath, err)
		}
	}
	stem := strings.TrimSuffix(filepath.Base(metaPath), filepath.Ext(metaPath))
	// Renaming a run's files leaves the old prefix inside, and another run may have that one by now.
	r.files = runs[stem]
	if r.files == nil {
		r.files = runs[path.Base(values["fileprefix"])]
	}
	if r.files == nil {
		return nil, inputerr.Errorf(metaPath, "no rank file, such as %s-0000.bin, lies beside it", stem)
	}
	if highest := slices.Max(slices.Collect(maps.Keys(r.files))); r.size > 0 && highest >= r.size {
		return nil, inputerr.Errorf(metaPath, "numprocs is %d, but there is a file for rank %d", r.size, highest)
	}
	return &r, nil
}

func readMeta(metaPath string) (map[string]string, error) {
	text, err := source.OpenText(metaPath)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	values := map[string]string{}
	lines := bufio.NewScanner(io.LimitReader(text, maxMeta))
	for lines.Scan() {
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if key, value, ok := strings.Cut(line, "="); ok {
				values[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, source.Describe(metaPath, err)
	}
	return values, nil
}
