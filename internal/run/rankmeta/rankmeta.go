// Package rankmeta reads rank-N.meta, in which a recorded rank states its process, how its
// recording ended, the communicators that it is the lowest member of, its call tree, and what it never freed.
// docs/internals/log.md has the layout.
package rankmeta

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/process"
	"github.com/tracecomp/tracecomp/trace"
)

// Signature starts the file.
const Signature = `{"process":`

// ClaimName is the file by which a job's ranks have agreed on their folder.
const ClaimName = ".job"

// Name matches the name of the file.
var Name = regexp.MustCompile(`^rank-\d+\.meta$`)

// Head is the file's first line. It is zero for a rank that has no such file.
type Head struct {
	Process process.ID
	// State is "recording", "ended" after MPI_Finalize, or "stopped" if the program went on unrecorded.
	State string
	// Cause says why it stopped.
	Cause string
	// Threads counts those of the program, under MPI_THREAD_MULTIPLE.
	Threads int
	// Seen is when rank 0 last showed that it lives, in seconds since 1970.
	Seen int64
}

func pathOf(folder string, rank int) string {
	return filepath.Join(folder, fmt.Sprintf("rank-%d.meta", rank))
}

// ReadHead reads the head of a rank in a folder. Damage is left to DefineComms to report.
func ReadHead(folder string, rank int) (h Head) {
	if f, err := os.Open(pathOf(folder, rank)); err == nil {
		defer f.Close()
		_ = json.NewDecoder(f).Decode(&h)
	}
	return h
}

// StopText says that the rank's recording stopped, and why. It is empty if it did not.
func (h Head) StopText(rank int) string {
	if h.State != "stopped" {
		return ""
	}
	return fmt.Sprintf("the recording of rank %d stopped early, and the program went on: %s", rank, strings.ToLower(h.Cause))
}

// DefineComms gives the builder the communicators, windows and files of all ranks in a folder.
func DefineComms(folder string, b *trace.Builder) error {
	entries, _ := os.ReadDir(folder) // a trace's file may be readable where its folder is not
	_, err := os.Stat(filepath.Join(folder, ClaimName))
	isClaimed := err == nil
	for _, e := range entries {
		if !Name.MatchString(e.Name()) {
			continue
		}
		path := filepath.Join(folder, e.Name())
		err := readFile(path, b)
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		if err != nil && (isClaimed || !errors.Is(err, errForeign)) {
			return inputerr.InFile(path, err)
		}
	}
	return nil
}

var errForeign = errors.New("it does not start as the recorder's file does")

func readFile(path string, b *trace.Builder) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return read(f, b)
}

func read(file io.Reader, b *trace.Builder) error {
	var h Head
	in := bufio.NewReader(file)
	for number := 1; ; number++ {
		line, err := in.ReadBytes('\n')
		switch {
		case err != nil && !errors.Is(err, io.EOF):
		case number == 1 && len(line) > 0 && !bytes.HasPrefix(line, []byte(Signature)):
			err = errForeign
		case err != nil && (len(line) == 0 || h.State != "ended"):
			return nil // the event of a line that is cut short was not written either
		case number == 1:
			err = json.Unmarshal(line, &h)
		case bytes.HasPrefix(line, []byte(leakStart)):
			_, err = parseLeak(line) // NoteRank takes it in
		case bytes.HasPrefix(line, []byte(stackStart)) && json.Valid(line): // ReadStacks takes it in
		case bytes.HasPrefix(line, []byte(remarkStart)):
			err = remark(line, b)
		default:
			err = define(line, b)
		}
		if err != nil {
			return inputerr.AtLine(number, err)
		}
	}
}

// remarkStart starts a line with a sentence for the user.
const remarkStart = `{"remark":`

func remark(line []byte, b *trace.Builder) error {
	var entry struct{ Remark string }
	err := json.Unmarshal(line, &entry)
	b.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: entry.Remark})
	return err
}

// unseenPrefix starts the name of a communicator that no recorded call made.
const unseenPrefix = "unseen-"

const bypassRemark = "the program uses a communicator that no recorded call made, so some of its calls are missing: " +
	"a library may call MPI by its PMPI_ names, or be loaded with RTLD_DEEPBIND"

var objects = map[string]trace.Object{"": trace.ObjectComm, "window": trace.ObjectWindow, "file": trace.ObjectFile}

func define(line []byte, b *trace.Builder) error {
	var entry struct {
		trace.Comm
		Object string
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		return err
	}
	object, known := objects[entry.Object]
	if !known || decoder.More() {
		return errors.New("the line is not one communicator, window or file")
	}
	entry.Comm.Object = object
	if strings.HasPrefix(entry.Name, unseenPrefix) && entry.Parent == "" {
		b.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: bypassRemark})
	}
	return b.DefineComm(entry.Comm)
}
