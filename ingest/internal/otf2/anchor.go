package otf2

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

const (
	signature = "OTF2\x00"
	// anchorSize covers the fields that a reader needs.
	anchorSize = 30
	// headSize also covers the name of the writer.
	headSize = 1024
	// OTF2 allows chunks from 256 KiB, but nothing here depends on that.
	minChunk, maxChunk = 64, 16 << 20
)

// anchor says where an archive's files are and how they are cut into chunks.
type anchor struct {
	byScoreP, byTracecomp bool
	// exactTotals means that the sizes of collectives are as Score-P counts them, and never for MPI_IN_PLACE.
	exactTotals                 bool
	stem                        string // the path of the folder of locations
	eventChunk, definitionChunk int64
}

func isAnchor(head []byte) bool {
	return len(head) >= 2+len(signature) && head[0] == otf2spec.Chunk && string(head[2:2+len(signature)]) == signature
}

func recognise(in *source.Input) bool {
	if in.IsFolder() {
		return len(anchorsIn(in)) > 0 || slices.ContainsFunc(in.Files, func(name string) bool { return isPart(in.Join(name)) })
	}
	return isAnchor(in.Text.Head) || !in.Stream && isPart(in.Path)
}

// isPart reports whether a file is a part of an archive other than its anchor.
func isPart(path string) bool {
	if extension := filepath.Ext(path); extension != ".evt" && extension != ".def" {
		return false
	}
	head := readHead(path)
	return len(head) >= otf2spec.ChunkHeaderSize && head[0] == otf2spec.Chunk && (head[1] == otf2spec.LittleEndian || head[1] == otf2spec.BigEndian)
}

func readHead(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, headSize, headSize+wordSize)
	n, _ := io.ReadFull(file, head) // a short file is no anchor, or a damaged one
	return head[:n]
}

// anchorsIn returns the names of a folder's anchors. One under another extension lies beside a .def file.
func anchorsIn(folder *source.Input) []string {
	anyName := slices.ContainsFunc(folder.Files, func(name string) bool { return filepath.Ext(name) == ".def" })
	return slices.DeleteFunc(slices.Clone(folder.Files), func(name string) bool {
		return !anyName && filepath.Ext(name) != ".otf2" || !isAnchor(readHead(folder.Join(name)))
	})
}

func findAnchor(in *source.Input) (*anchor, error) {
	switch {
	case in.Stream:
		return nil, inputerr.Errorf(in.Path, "an OTF2 archive is several files; give its anchor file or its folder")
	case !in.IsFolder() && isAnchor(in.Text.Head):
		return readAnchor(in.Path)
	case in.IsFolder():
		if names := anchorsIn(in); len(names) == 1 {
			return readAnchor(in.Join(names[0]))
		} else if len(names) > 1 {
			return nil, inputerr.Errorf(in.Path, "the folder holds %d OTF2 archives (%s); give one of them", len(names), strings.Join(names, ", "))
		}
	}
	return nil, inputerr.Errorf(in.Path, "this is a part of an OTF2 archive; give its anchor file, such as traces.otf2, which a run that was killed never wrote")
}

func readAnchor(path string) (*anchor, error) {
	head := readHead(path)
	if !isAnchor(head) || len(head) < anchorSize {
		return nil, inputerr.InFile(path, inputerr.AtByte(len(head), "the OTF2 anchor is cut off or compressed"))
	}
	f := fields{data: head[:cap(head)], at: 12, end: len(head), bigEndian: head[1] == otf2spec.BigEndian}
	a := &anchor{eventChunk: int64(f.fixed(wordSize)), definitionChunk: int64(f.fixed(wordSize))}
	a.byScoreP = bytes.Contains(head, []byte("\x00Score-P"))
	a.byTracecomp = bytes.Contains(head, []byte("\x00tracecomp"))
	a.exactTotals = bytes.Contains(head, []byte("\x00tracecomp\x00collectives count total bytes"))
	switch substrate, compression := f.byte(), f.byte(); {
	case head[1] != otf2spec.LittleEndian && head[1] != otf2spec.BigEndian:
		return nil, inputerr.InFile(path, inputerr.AtByte(1, "%#x is no byte order mark", head[1]))
	case min(a.eventChunk, a.definitionChunk) < minChunk || max(a.eventChunk, a.definitionChunk) > maxChunk:
		return nil, inputerr.InFile(path, inputerr.AtByte(12, "chunks of %d and %d bytes are outside what OTF2 allows", a.eventChunk, a.definitionChunk))
	case substrate != 1:
		return nil, inputerr.InFile(path, inputerr.AtByte(28, "the events are not in plain files but in substrate %d (2 is SION); record with SCOREP_TRACING_USE_SION=false", substrate))
	case compression != 1:
		return nil, inputerr.InFile(path, inputerr.AtByte(29, "the archive is compressed (method %d), which OTF2 itself gave up in version 3", compression))
	}
	a.stem = strings.TrimSuffix(path, filepath.Ext(path))
	if _, err := os.Stat(a.stem + ".def"); err != nil {
		// The anchor alone may have been renamed.
		if folder, err := source.Open(filepath.Dir(path)); err == nil {
			others := slices.DeleteFunc(slices.Clone(folder.Files), func(name string) bool { return filepath.Ext(name) != ".def" })
			if len(others) == 1 && len(anchorsIn(folder)) == 1 {
				a.stem = folder.Join(strings.TrimSuffix(others[0], ".def"))
			}
		}
	}
	return a, nil
}

// file returns the path of a location's events or definitions.
func (a *anchor) file(location uint64, extension string) string {
	return filepath.Join(a.stem, fmt.Sprint(location, extension))
}
