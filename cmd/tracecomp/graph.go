package main

import (
	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

func newGraph() *cobra.Command {
	var (
		in  input
		out output
	)
	cmd := &cobra.Command{
		Use:   "graph INPUT",
		Short: "Write the execution graph",
		Long: `Write the execution graph. It has a vertex for each send, completed receive and
collective, and edges for program order and for messages. ANACIN-X can read it
as GraphML.`,
		Example: `  tracecomp graph run/ -o events.graphml
  tracecomp graph run/ --collective-edges clique -o anacin.graphml
  tracecomp graph run/ --events all --time 1.5:1.6 -o window.svg`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.prepare(cmd, args...); err != nil {
				return err
			}
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			err = writeGraph(cmd, &out, g)
			if err == nil {
				say(cmd, "%s: %s → %s", describeInput(args[0], g.Trace()), words.Count(g.Trace().Len(), "event"), words.Count(g.Len(), "vertex"))
			}
			return err
		},
	}
	in.addGraphFlags(cmd)
	out.addFlags(cmd, outputUsage)
	return cmd
}
