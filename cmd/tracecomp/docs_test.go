package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

var fenced = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")

// followPage runs those of a page's commands that it wants, in an empty folder, and returns that. In the page's text blocks, … stands for anything.
func followPage(t *testing.T, page string, wants func(command string) bool) string {
	t.Helper()
	return followPageIn(t, t.TempDir(), page, wants)
}

func followPageIn(t *testing.T, folder, page string, wants func(command string) bool) string {
	t.Helper()
	output := ""
	tracetest.Must(0, os.Symlink(filepath.Join(sharedtest.Root(), "testdata"), filepath.Join(folder, "testdata")))
	for _, block := range fenced.FindAllStringSubmatch(string(tracetest.Must(os.ReadFile(filepath.Join(sharedtest.Root(), page)))), -1) {
		if block[1] == "text" {
			if !regexp.MustCompile("(?s)" + strings.ReplaceAll(regexp.QuoteMeta(block[2]), "…", ".*")).MatchString(output) {
				t.Errorf("%s shows\n%s\nand the commands print\n%s", page, block[2], output)
			}
			continue
		}
		output = ""
		for command := range strings.Lines(block[2]) {
			if !wants(command) {
				continue
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(command, "go run ./cmd/tracecomp", "tracecomp", 1))
			cmd.Dir, cmd.Env = folder, append(os.Environ(), "XDG_CACHE_HOME="+mpitest.CacheHome(),
				"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1")
			printed, err := cmd.CombinedOutput()
			if output += string(printed); (cmd.ProcessState.ExitCode() == 1) != strings.Contains(command, " diff ") || cmd.ProcessState.ExitCode() > 1 {
				t.Fatalf("%s: %v\n%s", command, err, printed)
			}
		}
	}
	return folder
}

func TestTheDiffPage(t *testing.T) {
	sharedtest.Program(t, "mpicc")
	sharedtest.Program(t, "mpirun")
	folder := followPage(t, "docs/diff.md", func(string) bool { return true })
	if report := string(tracetest.Must(os.ReadFile(filepath.Join(folder, "race.html")))); !strings.Contains(report, "a wildcard race") {
		t.Error("the report does not name the race")
	}
}

// Which ranks a real run blames depends on how busy the machine is, so the page shows no output that is compared.
func TestTheImbalancePage(t *testing.T) {
	sharedtest.Program(t, "mpicc")
	sharedtest.Program(t, "mpirun")
	folder := followPage(t, "docs/imbalance.md", func(command string) bool { return !strings.Contains(command, "pprof") })
	p := tracetest.Must(analyze.Profile(t.Context(), tracetest.Open(t, filepath.Join(folder, "blocks"))))
	if len(p.Sites) == 0 || p.Sites[0].Function != "MPI_Allreduce" || p.Sites[0].Calls != 80 {
		t.Errorf("the sites are %+v", p.Sites)
	}
}

func TestTheOutlinePage(t *testing.T) {
	followPage(t, "docs/outline.md", func(string) bool { return true })
}

func TestThePagesOnGraphs(t *testing.T) {
	for page, picture := range map[string]string{"docs/graphs.md": "halo.svg", "docs/large.md": "step.svg"} {
		if !strings.Contains(contentOf(filepath.Join(followPage(t, page, func(string) bool { return true }), picture)), "Allreduce") {
			t.Errorf("%s does not draw %s", page, picture)
		}
	}
}

func TestTheReadme(t *testing.T) {
	folder := followPage(t, "README.md", func(command string) bool {
		return strings.HasPrefix(command, "go run") || strings.HasPrefix(command, "tracecomp ") && !strings.Contains(command, " run/")
	})
	if picture := string(tracetest.Must(os.ReadFile(filepath.Join(folder, "halo.svg")))); !strings.Contains(picture, "ranks 0,2,4") {
		t.Error("the first command does not draw the first picture")
	}
}

func TestTheReadmeOnARealProgram(t *testing.T) {
	folder := t.TempDir()
	tracetest.Must(0, os.Symlink(mpitest.OpenMPI.Compile(t, "halo.c"), filepath.Join(folder, "app")))
	followPageIn(t, folder, "README.md", func(command string) bool { return strings.Contains(command, " run/") })
	if ranks := tracetest.Open(t, filepath.Join(folder, "run.tcz")).Trace().Ranks(); len(ranks) != 8 {
		t.Errorf("the archive has %d ranks", len(ranks))
	}
}

func TestThePredictPage(t *testing.T) {
	followPage(t, "docs/predict.md", func(string) bool { return true })
}
