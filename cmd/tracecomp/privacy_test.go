package main

import (
	"bytes"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

const telltale = "telltale-project"

// everyOutput has a command line for each output, and a word that the output must have. That shows that the search sees inside it.
// In a line, @ stands for the telltale folder, and JOB for the launcher and the program.
var everyOutput = []struct{ line, has string }{
	{"record -o @/run.tcz -- JOB", "result_file.c"},
	{"record -o @/run -- JOB", "result.dat"},
	{"run ring -n 2 -o @/ring", "MPI_Init"},
	{"pack @/run --drop-times -o @/out.tcz", "result_file.c"},
	{"convert @/run.tcz -o @/csv", "result.dat"},
	{"convert @/run.tcz --to otf2 -o @/otf2", "result_file.c"},
	{"convert @/run.tcz --to parquet -o @/parquet", "MPI_Barrier"},
	{"convert @/run.tcz --to perfetto -o @/out.json.gz", "result_file.c"},
	{"graph @/run --events all -o @/out.graphml.zst", "MPI_Barrier"},
	{"compress @/run --costs -o @/out.dot", "MPI_Barrier"},
	{"compress @/run --fold -o @/fold.html", "result_file.c"},
	{"outline @/run.tcz", "run.tcz"},
	{"outline @/run.tcz -o @/out.json", "result_file.c"},
	{"stats @/run.tcz", "run.tcz"},
	{"stats @/run.tcz --json", "MPI_Barrier"},
	{"check @/run.tcz", "result_file.c"},
	{"check @/run.tcz --json -o @/check.html", "run.tcz"},
	{"profile @/run.tcz", "run.tcz"},
	{"profile @/run.tcz --json -o @/out.pprof", "result_file.c"},
	{"profile @/run.tcz @/run", "run.tcz"},
	{"profile @/run.tcz @/run --json", `"run.tcz"`},
	{"profile @/run.tcz @/run -o @/two.html", "run.tcz"},
	{"predict @/run.tcz --latency 1us,1ms -o @/predict.html", "run.tcz"},
	{"predict @/run.tcz --json", "predicted_ns"},
	{"proxy @/ring -o @/proxy.c", "MPI_Init"},
	{"convert @/ring --to simgrid -o @/simgrid", "finalize"},
	{"diff @/run.tcz @/ring -o @/diff.html", "run.tcz"},
	{"diff @/run.tcz @/ring --pattern", "run.tcz"},
	{"diff @/run.tcz @/run @/ring", "run.tcz"},
	{"diff @/run.tcz @/run @/ring --json", `"run.tcz"`},
	{"diff @/run.tcz @/ring --matrix", "run.tcz"},
	// The program is gone when its sites are looked up, and the trace stores a remark on that.
	{"record -o @/gone.tcz -- sh @/then-remove.sh JOB", "result_file is missing"},
	{"stats @/gone.tcz", "result_file is missing"},
}

func TestNoOutputTellsTheUsersFolders(t *testing.T) {
	m, folder, cache := mpitest.OpenMPI, filepath.Join(t.TempDir(), telltale), recorders
	sharedtest.Program(t, m.Tool("mpirun"))
	source, program := filepath.Join(folder, "result_file.c"), filepath.Join(folder, "result_file")
	tracetest.Must(0, os.Mkdir(folder, 0o700))
	tracetest.Must(0, os.WriteFile(source, tracetest.Must(os.ReadFile(mpitest.Source("result_file.c"))), 0o600))
	expectRun(t, 0, "", sharedtest.Program(t, m.Tool("mpicc")), "-g", source, "-o", program)
	t.Chdir(folder)
	tracetest.Must(0, os.WriteFile("then-remove.sh", []byte(`"$@" && rm result_file`), 0o600))
	job := m.Launch(2, program, filepath.Join(folder, "result.dat"))

	var tried []string
	for _, c := range everyOutput {
		line, launches := strings.CutSuffix(c.line, " JOB")
		words := strings.Fields(line)
		for i, word := range words {
			if name, isPath := strings.CutPrefix(word, "@/"); isPath {
				words[i] = filepath.Join(folder, name)
			}
		}
		if launches {
			words = slices.Concat(words[:1], []string{"--cache", cache}, words[1:], job)
		}
		output := outputOf(t, words)
		if !bytes.Contains(output, []byte(c.has)) {
			t.Errorf("%s: the output lacks %q:\n%.500q", c.line, c.has, output)
		}
		if at := bytes.Index(output, []byte(telltale)); at >= 0 {
			t.Errorf("%s: the output tells the folder: %.200q", c.line, output[max(at-100, 0):])
		}
		tried = append(tried, words[0])
	}
	for _, cmd := range newRoot().Commands() {
		if !slices.Contains(tried, cmd.Name()) {
			t.Errorf("the command %s was not tried", cmd.Name())
		}
	}
}

// outputOf runs tracecomp, and returns all that it prints and writes, unpacked.
func outputOf(t *testing.T, words []string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "tracecomp", words...)
	output, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != int(exitFound) {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
	if at := slices.Index(words, "-o"); at >= 0 {
		tracetest.Must(0, filepath.WalkDir(words[at+1], func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() {
				output = append(output, unpacked(tracetest.Must(os.ReadFile(path)))...)
			}
			return err
		}))
	}
	return output
}

var packedStart = regexp.MustCompile(`H4sI[A-Za-z0-9+/]+`) // gzip in Base64

// unpacked returns some data, followed by the content of each zstd frame and gzip stream in it.
func unpacked(data []byte) []byte {
	all := slices.Clone(data)
	add := func(r io.Reader) {
		content, _ := io.ReadAll(r) // what follows a stream is an error
		all = append(all, content...)
	}
	for at := range data {
		switch rest := data[at:]; {
		case bytes.HasPrefix(rest, []byte("\x28\xb5\x2f\xfd")):
			r := tracetest.Must(zstd.NewReader(io.MultiReader(bytes.NewReader(rest)), zstd.WithDecoderConcurrency(1)))
			add(r)
			r.Close()
		case bytes.HasPrefix(rest, []byte("\x1f\x8b\x08")):
			if r, err := gzip.NewReader(bytes.NewReader(rest)); err == nil {
				add(r)
			}
		}
	}
	for _, text := range packedStart.FindAll(data, -1) {
		packed, _ := base64.RawStdEncoding.AppendDecode(nil, text) // a match by chance gives nothing
		all = append(all, unpacked(packed)...)
	}
	return all
}
