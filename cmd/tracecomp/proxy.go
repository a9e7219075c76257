package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/export/proxy"
)

func newProxy() *cobra.Command {
	var (
		in  input
		out output
	)
	cmd := &cobra.Command{
		Use:   "proxy INPUT -o FILE.c",
		Short: "Write a C program that communicates as a run did",
		Long: `Write one C file that needs only mpicc. On as many ranks it makes the run's calls,
with the same peers, tags, sizes and communicators, and spends the recorded work
between them. It holds none of the program's names, paths or data.
The run must be complete. Without -o, the C goes to standard output.`,
		Example: `  tracecomp proxy run.tcz -o proxy.c
  mpicc -O1 proxy.c -o proxy && mpirun -n 16 ./proxy
  mpirun -n 16 ./proxy 0    # without the work`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !out.isStandard() {
				if err := checkDestination(out.path, args[0]); err != nil {
					return err
				}
			}
			out.packing = packingOf(out.path)
			g, err := in.match(cmd, args[0])
			if err != nil {
				return err
			}
			var remarks []string
			err = out.write(cmd, func(ctx context.Context, w io.Writer) (err error) {
				remarks, err = proxy.Write(ctx, w, g)
				return err
			})
			if err != nil {
				return fmt.Errorf("no proxy of %s: %w", inputName(args[0]), err)
			}
			sayNotes(cmd, remarks)
			say(cmd, "%s → %s", describeInput(args[0], g.Trace()), outputName(cmp.Or(out.path, "-")))
			return warn(cmd, args[0], g, false)
		},
	}
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "write to `FILE`")
	return cmd
}

func sayNotes(cmd *cobra.Command, remarks []string) {
	for _, remark := range remarks {
		say(cmd, "note: %s", remark)
	}
}
