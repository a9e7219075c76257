package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const manifestName = "trace.json"

// checkDestination refuses an output that has no folder to be in, or that would change an input.
// It goes by names and places alone, since a file of a trace may hold anything.
func checkDestination(path string, inputs ...string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, errors.Unwrap(err))
	}
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		switch {
		case existing != nil && isInput(existing, input):
			return fmt.Errorf("%s: the output would replace the input; name another file", path)
		case existing != nil && existing.Size() > 0 && isTraceFile(existing, input):
			return fmt.Errorf("%s: the output would replace a file that may be a part of %s; name another file, or remove this one", path, input)
		case joinsTrace(path, input):
			return fmt.Errorf("%s: the output would be read as a part of %s; name another file", path, input)
		}
	}
	return nil
}

// isInput reports whether a file is the one that an input names, or the input's trace.json.
func isInput(file fs.FileInfo, input string) bool {
	if input == "-" {
		info, err := os.Stdin.Stat()
		return err == nil && os.SameFile(file, info)
	}
	return isAt(file, input) || isAt(file, filepath.Join(input, manifestName))
}

func isAt(file fs.FileInfo, path string) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(file, info)
}

// isTraceFile reports whether a file lies where the reader of an input may look. That is the input's folder and
// those directly in it, which hold the events of OTF2 and SimGrid. A file such as traces.otf2 stands for its folder.
func isTraceFile(file fs.FileInfo, input string) bool {
	info, err := os.Stat(input)
	if err != nil {
		return false
	}
	folder, readsTables := input, true
	if !info.IsDir() {
		folder, readsTables = filepath.Dir(input), filepath.Base(input) == manifestName
		switch extensionOf(input) {
		case "tcz", "graphml", "xml":
			return false
		case "csv", "tsv":
			return isAt(file, filepath.Join(folder, manifestName))
		}
	}
	const depth = 2
	return holds(folder, depth, func(path string) bool { return mayBeRead(path, readsTables) && isAt(file, path) })
}

// mayBeRead reports whether a reader may take a file of this name from a trace's folder.
func mayBeRead(path string, readsTables bool) bool {
	switch format := formatOf(path); format {
	case "csv", "tsv":
		return readsTables
	case "tcz", "pprof", "prof", "pb":
		return false
	default:
		return filepath.Base(path) == manifestName || !slices.Contains(graphFormats, format)
	}
}

// holds reports whether a path in a folder, down to a depth, matches. It follows links, as the readers do.
func holds(folder string, depth int, matches func(path string) bool) bool {
	entries, _ := os.ReadDir(folder) // what is no folder holds nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		path := filepath.Join(folder, e.Name())
		return matches(path) || depth > 1 && !e.Type().IsRegular() && holds(path, depth-1, matches)
	})
}

// joinsTrace reports whether a file would pass for the trace.json of an input's folder, or for one of its ranks.
func joinsTrace(path, input string) bool {
	if filepath.Base(input) == manifestName {
		input = filepath.Dir(input)
	}
	name := filepath.Base(path)
	isPart := name == manifestName || extensionOf(name) == "csv" && strings.ContainsAny(name, "0123456789")
	folder, err := os.Stat(filepath.Dir(path))
	isTable := func(path string) bool { return extensionOf(path) == "csv" }
	return isPart && err == nil && isAt(folder, input) && holds(input, 1, isTable)
}
