package simgrid

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// tracerName matches the names that SimGrid itself gives to action files.
var tracerName = regexp.MustCompile(`_rank-\d+\.txt(\.gz|\.zst)?$`)

// maxProbes is how many files are looked at before an input is taken for another format.
const maxProbes = 64

// contentLines returns the first lines of a text that are neither blank nor comments.
func contentLines(head []byte) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(string(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && len(lines) < maxProbes {
			lines = append(lines, line)
		}
	}
	return lines
}

func holdsActions(head []byte) bool {
	return slices.ContainsFunc(contentLines(head), func(text string) bool {
		var l line
		return l.split([]byte(text)) == nil && l.action != nil
	})
}

// listsFiles reports whether a text names action files.
func listsFiles(path string, head []byte) bool {
	return !bytes.Contains(head, []byte{0}) && slices.ContainsFunc(contentLines(head), func(entry string) bool {
		return tracerName.MatchString(entry) || holdsActions(headOf(findListed(path, entry)))
	})
}

func headOf(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := source.OpenText(path)
	if err != nil {
		return nil
	}
	defer text.Close()
	return text.Head
}

// findListed returns where a listed file is. Its path is from where SimGrid ran, which may be anywhere by now.
func findListed(list, entry string) string {
	entry = strings.ReplaceAll(entry, `\`, "/")
	folder, name := filepath.Dir(list), filepath.Base(entry)
	places := []string{
		filepath.Join(folder, entry), filepath.Join(folder, filepath.Base(filepath.Dir(entry)), name), entry, filepath.Join(folder, name),
	}
	for _, place := range places {
		for _, extension := range []string{"", ".gz", ".zst"} {
			if _, err := os.Stat(place + extension); err == nil {
				return place + extension
			}
		}
	}
	return places[0]
}

func recognise(in *source.Input) bool {
	if !in.IsFolder() {
		return holdsActions(in.Text.Head) || listsFiles(in.Path, in.Text.Head)
	}
	probed := in.Files[:min(len(in.Files), maxProbes)]
	return slices.ContainsFunc(probed, func(name string) bool {
		head := headOf(in.Join(name))
		return holdsActions(head) || listsFiles(in.Join(name), head)
	})
}

// locate returns the paths of a trace's action files, and how many more are listed but missing.
func locate(in *source.Input) (paths []string, missing int, err error) {
	if !in.IsFolder() {
		if holdsActions(in.Text.Head) {
			return []string{in.Path}, 0, nil
		}
		return readList(in.Path, in.Text)
	}
	var lists []string
	for _, name := range in.Files {
		switch head := headOf(in.Join(name)); {
		case holdsActions(head) || len(head) == 0 && tracerName.MatchString(name):
			paths = append(paths, in.Join(name))
		case listsFiles(in.Join(name), head):
			lists = append(lists, name)
		}
	}
	if len(lists) == 0 {
		return paths, 0, nil
	} else if len(lists) > 1 {
		return nil, 0, inputerr.Errorf(in.Path, "the folder holds %d SimGrid traces (%s); give one of them", len(lists), strings.Join(lists, ", "))
	}
	text, err := source.OpenText(in.Join(lists[0]))
	if err != nil {
		return nil, 0, err
	}
	defer text.Close()
	return readList(in.Join(lists[0]), text)
}

func readList(list string, text io.Reader) (paths []string, missing int, err error) {
	lines, seen, firstMissing := bufio.NewScanner(text), map[string]bool{}, ""
	for lines.Scan() {
		for _, entry := range contentLines(lines.Bytes()) {
			path := findListed(list, entry)
			if seen[path] {
				continue
			}
			seen[path] = true
			switch info, err := os.Stat(path); {
			case errors.Is(err, fs.ErrNotExist):
				missing++
				if missing == 1 {
					firstMissing = entry
				}
			case err != nil:
				return nil, 0, source.Describe(path, err)
			case !info.Mode().IsRegular():
				return nil, 0, inputerr.Errorf(list, "it lists %s, which is not a file", entry)
			default:
				paths = append(paths, path)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, 0, source.Describe(list, err)
	}
	if len(paths) == 0 {
		return nil, 0, inputerr.Errorf(list, "none of the action files that it lists is there, such as %s", firstMissing)
	}
	return paths, missing, nil
}

// spool copies a stream to a temporary file, as reading takes several passes.
func spool(ctx context.Context, in *source.Input) (path string, err error) {
	file, err := os.CreateTemp("", "tracecomp-*.txt")
	if err != nil {
		return "", err
	}
	for err == nil {
		_, err = io.CopyN(file, in.Text, 1<<20)
		if err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", source.Describe(in.Path, err)
	}
	return file.Name(), nil
}
