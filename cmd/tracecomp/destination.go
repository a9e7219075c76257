package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkDestination refuses an output that has no folder to be in, or that would replace an input or a part of one.
func checkDestination(path string, inputs ...string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, errors.Unwrap(err))
	}
	existing, err := os.Stat(path)
	if err != nil || !existing.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if isInput(existing, input) {
			return fmt.Errorf("%s: the output would replace the input; name another file", path)
		}
		if existing.Size() > 0 && !isEarlierOutput(path) && isTraceFile(existing, input) {
			return fmt.Errorf("%s: the output would replace a file that may be a part of %s; name another file, or remove this one", path, input)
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
	return isAt(file, input) || isAt(file, filepath.Join(input, "trace.json"))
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
	folder, depth := input, 2
	if !info.IsDir() {
		folder = filepath.Dir(input)
		switch extensionOf(input) {
		case "tcz", "graphml", "xml":
			return false
		case "csv", "tsv":
			return isAt(file, filepath.Join(folder, "trace.json"))
		}
	}
	mayBeRead := func(name string) bool { return name == "trace.json" || !slices.Contains(graphFormats, formatOf(name)) }
	return holds(folder, depth, func(path string) bool { return mayBeRead(filepath.Base(path)) && isAt(file, path) })
}

// holds reports whether a path in a folder, down to a depth, matches. It follows links, as the readers do.
func holds(folder string, depth int, matches func(path string) bool) bool {
	entries, _ := os.ReadDir(folder) // what is no folder holds nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		path := filepath.Join(folder, e.Name())
		return matches(path) || depth > 1 && !e.Type().IsRegular() && holds(path, depth-1, matches)
	})
}

// outputStarts are the first bytes of each format that the program writes, and of diff's matrix.
var outputStarts = []string{"<?xml", "digraph tracecomp", `{"directed":`, "\x89PNG", "<!DOCTYPE html", "run,"}

// isEarlierOutput reports whether a file starts like an output. No trace of several files has such a part.
func isEarlierOutput(path string) bool {
	head := headOf(path)
	return slices.ContainsFunc(outputStarts, func(start string) bool { return strings.HasPrefix(head, start) })
}

// headOf returns the first bytes of a file, or none if it cannot be read.
func headOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64))
	return string(head)
}
