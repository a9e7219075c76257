package main

import (
	"cmp"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// A release takes its man pages from this test, so that the program need not link a Markdown parser.
var manFolder = flag.String("man", "", "the folder into which to write the man pages")

// asMarkdown keeps a help text from being read as Markdown, but for its indented lines, which become blocks of code.
func asMarkdown(help string) (markdown string) {
	escapes := strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "`", "\\`")
	for paragraph := range strings.SplitSeq(help, "\n\n") {
		if strings.Contains("\n"+paragraph, "\n  ") {
			markdown += "```\n" + paragraph + "\n```\n\n"
		} else {
			markdown += escapes.Replace(paragraph) + "\n\n"
		}
	}
	return markdown
}

func TestManPages(t *testing.T) {
	root, folder := newRoot(), cmp.Or(*manFolder, t.TempDir())
	root.DisableAutoGenTag = true
	commands := append([]*cobra.Command{root}, root.Commands()...)
	for _, cmd := range commands {
		options := cmd.LocalFlags().FlagUsagesWrapped(72) + cmd.InheritedFlags().FlagUsagesWrapped(72)
		cmd.Long = asMarkdown(cmp.Or(cmd.Long, cmd.Short)) + "# OPTIONS\n```\n" + options + "```\n"
	}
	for _, cmd := range commands {
		// Cobra's own list would leave out the name of each flag's value.
		cmd.InitDefaultHelpFlag()
		cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	}
	tracetest.Must(0, doc.GenManTree(root, &doc.GenManHeader{Source: "tracecomp"}, folder))
	for _, cmd := range commands {
		page := contentOf(filepath.Join(folder, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		if !strings.Contains(page, ".SH EXAMPLE") || !strings.Contains(page, "--jobs") {
			t.Errorf("the page of %s lacks an example or the flags:\n%s", cmd.Name(), page)
		}
	}
}
