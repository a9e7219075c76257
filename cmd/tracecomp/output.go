package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/export/render"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/text/paths"
)

var graphFormats = []string{"graphml", "dot", "json", "svg", "png", "html"}

func writerOf[G export.Graph](out *output) func(context.Context, io.Writer, G) error {
	return map[string]func(context.Context, io.Writer, G) error{
		"graphml": export.GraphML[G], "dot": export.DOT[G], "json": export.JSON[G], "svg": render.SVG[G], "png": render.PNG[G],
		"html": func(ctx context.Context, w io.Writer, g G) error { return export.HTML(ctx, w, g, out.runs...) },
	}[out.format]
}

// output is the flags that say where a graph goes.
type output struct {
	path, format string
	packing      string // the extension of the compression, if any
	runs         []string
}

func (out *output) addFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&out.path, "output", "o", "", usage)
	addChoice(cmd, &out.format, "format", "the format, whatever the file's extension", graphFormats...)
}

func (out *output) isStandard() bool { return out.path == "" || out.path == "-" }

// prepare chooses the format. It refuses a bad destination now, and not after the long work.
func (out *output) prepare(cmd *cobra.Command, inputs ...string) error {
	out.runs, out.packing = inputNames(inputs), packingOf(out.path)
	out.format = cmp.Or(out.format, formatOf(out.path), "graphml")
	if !slices.Contains(graphFormats, out.format) {
		return usageError(cmd, "%s: no format has this extension; use .%s, or give --format", out.path, strings.Join(graphFormats, ", ."))
	}
	if out.isStandard() {
		if out.format == "png" && isTerminal(cmd.OutOrStdout()) {
			return usageError(cmd, "a terminal cannot show a PNG; give -o FILE")
		}
		return nil
	}
	return checkDestination(out.path, inputs...)
}

// outputName returns what a summary calls an output, by the rule for inputs.
func outputName(path string) string { return paths.Shortest([]string{path}).Of(path) }

// packingOf returns a path's extension if it stands for a compression.
func packingOf(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".gz" || extension == ".zst" {
		return extension
	}
	return ""
}

// extensionOf returns the extension before that of any compression, in lower case and without its dot.
func extensionOf(path string) string {
	name := strings.TrimSuffix(strings.ToLower(path), packingOf(path))
	return strings.TrimPrefix(filepath.Ext(name), ".")
}

// formatOf returns the name of the format that a path's extension stands for, which need not be a known one.
func formatOf(path string) string {
	aliases := map[string]string{"xml": "graphml", "gv": "dot", "htm": "html"}
	extension := extensionOf(path)
	return cmp.Or(aliases[extension], extension)
}

func writeGraph[G export.Graph](cmd *cobra.Command, out *output, g G) error {
	err := out.write(cmd, func(ctx context.Context, w io.Writer) error { return writerOf[G](out)(ctx, w, g) })
	if errors.Is(err, render.ErrTooLarge) {
		smaller := "compress --fold, outline, "
		switch any(g).(type) {
		case *compress.Folded:
			smaller = "outline, "
		case *compress.Outlined:
			smaller = ""
		}
		return fmt.Errorf("%w; shrink it with %s--ranks, --time or --between, or write .html or .dot", err, smaller)
	}
	return err
}

func (out *output) write(cmd *cobra.Command, fill func(context.Context, io.Writer) error) error {
	if out.isStandard() && isTerminal(cmd.OutOrStdout()) {
		return fill(cmd.Context(), cmd.OutOrStdout())
	}
	return step(cmd, "writing", func(ctx context.Context) error {
		if out.isStandard() {
			return pool.Interruptible(ctx, func() error { return fill(ctx, cmd.OutOrStdout()) })
		}
		return atomicfile.Write(ctx, out.path, func(f *os.File) error {
			var packed io.WriteCloser
			switch out.packing {
			case ".gz":
				packed = gzip.NewWriter(f)
			case ".zst":
				packed, _ = zstd.NewWriter(f) // only options can fail
			default:
				return atomicfile.Stream(f, func(w io.Writer) error { return fill(ctx, w) })
			}
			return cmp.Or(fill(ctx, packed), packed.Close())
		})
	})
}

func printJSON(cmd *cobra.Command, value any) error {
	return pool.Interruptible(cmd.Context(), func() error { return json.NewEncoder(cmd.OutOrStdout()).Encode(value) })
}

// printText writes to standard output. Ctrl-C works even if that is a pipe that nobody reads.
func printText(cmd *cobra.Command, text string) error {
	return pool.Interruptible(cmd.Context(), func() error {
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	})
}
