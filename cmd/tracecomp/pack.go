package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/internal/tcz"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newPack() *cobra.Command {
	var (
		in        input
		path      string
		dropTimes bool
	)
	cmd := &cobra.Command{
		Use:   "pack INPUT -o F.tcz",
		Short: "Store a trace in a small, lossless archive",
		Long: `Store a trace in an archive, which every command reads like any other trace.
It keeps every event and field, and times to the nanosecond. The archive is read
back and compared with the trace before it gets its name. The input is not changed.`,
		Example: `  tracecomp pack run/ -o run.tcz
  tracecomp pack traces.otf2 --drop-times -o structure.tcz
  mpirun -n 16 tracecomp pack run/ --distributed -o run.tcz`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			var options []archive.Option
			if dropTimes {
				options = append(options, archive.DropTimes())
			}
			if err := checkArchivePath(cmd, args[0], path); err != nil {
				return err
			}
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			return pack(cmd, args[0], g.Trace(), path, options)
		},
	}
	in.addFlags(cmd)
	cmd.Flags().StringVarP(&path, "output", "o", "", "write the archive to `FILE`")
	cmd.Flags().BoolVar(&dropTimes, "drop-times", false, "leave out the times, and keep everything else")
	in.allowDistributed(cmd)
	return cmd
}

func pack(cmd *cobra.Command, input string, t *trace.Trace, path string, options []archive.Option) error {
	if t.IsGraph() {
		return fmt.Errorf("%s: %w", inputName(input), trace.ErrNotATrace)
	}
	if err := step(cmd, "packing", func(ctx context.Context) error { return archive.WriteFile(ctx, path, t, options...) }); err != nil {
		return err
	}
	sayPacked(cmd, describeInput(input, t), t.Len(), path)
	return nil
}

func sayPacked(cmd *cobra.Command, title string, events int, path string) {
	size := ""
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		size = fmt.Sprintf(" (%s, %.2f bytes an event)", words.Bytes(info.Size()), float64(info.Size())/float64(events))
	}
	say(cmd, "%s: %s → %s%s", title, words.Count(events, "event"), outputName(path), size)
}

// checkArchivePath also keeps pack from replacing a file that is no archive.
func checkArchivePath(cmd *cobra.Command, input, output string) error {
	if output == "" || output == "-" {
		return usageError(cmd, "pack writes a file; name it with -o")
	}
	if err := checkDestination(output, input); err != nil {
		return err
	}
	old, err := os.Stat(output)
	if err == nil && old.Mode().IsRegular() && old.Size() > 0 && filepath.Ext(output) != ".tcz" && !isArchive(output) {
		return fmt.Errorf("%s: this file is not an archive, so pack does not replace it; name another output", output)
	}
	return nil
}

func isArchive(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(tcz.Signature)))) // what cannot be read is no archive
	return string(head) == tcz.Signature
}
