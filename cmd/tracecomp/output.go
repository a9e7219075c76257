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

	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/export/render"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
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

// prepare settles the format, and refuses what would fail after the long work.
func (out *output) prepare(cmd *cobra.Command, inputs ...string) error {
	for _, path := range inputs {
		out.runs = append(out.runs, inputName(path))
	}
	name := strings.ToLower(out.path)
	if extension := filepath.Ext(name); extension == ".gz" || extension == ".zst" {
		out.packing, name = extension, strings.TrimSuffix(name, extension)
	}
	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	aliases := map[string]string{"": "graphml", "xml": "graphml", "gv": "dot", "htm": "html"}
	if out.format = cmp.Or(out.format, aliases[extension], extension); !slices.Contains(graphFormats, out.format) {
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

// checkDestination refuses a file that has no folder to be in, or that would replace an input.
func checkDestination(path string, inputs ...string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, errors.Unwrap(err))
	}
	existing, err := os.Stat(path)
	if err != nil || !existing.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		for _, read := range []string{input, filepath.Join(input, "trace.json")} {
			if info, err := os.Stat(read); err == nil && os.SameFile(info, existing) {
				return fmt.Errorf("%s: the output would replace the input; name another file", path)
			}
		}
	}
	return nil
}

func writeGraph[G export.Graph](cmd *cobra.Command, out *output, g G) error {
	err := out.write(cmd, func(ctx context.Context, w io.Writer) error { return writerOf[G](out)(ctx, w, g) })
	if errors.Is(err, render.ErrTooLarge) {
		return fmt.Errorf("%w; shrink it with compress --fold, --ranks, --time or --between, or write .html or .dot", err)
	}
	return err
}

func (out *output) write(cmd *cobra.Command, fill func(context.Context, io.Writer) error) error {
	if out.isStandard() && isTerminal(cmd.OutOrStdout()) {
		return fill(cmd.Context(), cmd.OutOrStdout())
	}
	return step(cmd, "writing", func(ctx context.Context) error {
		if out.isStandard() {
			return fill(ctx, cmd.OutOrStdout())
		}
		return atomicfile.Write(ctx, out.path, func(f *os.File) error {
			var packed io.WriteCloser
			switch out.packing {
			case ".gz":
				packed = gzip.NewWriter(f)
			case ".zst":
				packed, _ = zstd.NewWriter(f) // only options can fail
			default:
				return fill(ctx, f)
			}
			return cmp.Or(fill(ctx, packed), packed.Close())
		})
	})
}

func printJSON(cmd *cobra.Command, value any) error {
	return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
}
