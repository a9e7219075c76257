package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func copySample(sample, to string) {
	tracetest.Must(0, os.CopyFS(to, os.DirFS(filepath.Join(sharedtest.Root(), "testdata", sample))))
}

func put(path, text string) {
	tracetest.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	tracetest.Must(0, os.WriteFile(path, []byte(text), 0o666))
}

func contentOf(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// snapshot returns the mode and content of all that lies in the working folder.
func snapshot() map[string]string {
	files := map[string]string{}
	tracetest.Must(0, filepath.Walk(".", func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = info.Mode().String() + contentOf(path)
		}
		return err
	}))
	return files
}

// traceIn spells all that the trace at a path holds, but for its sites' sources.
func traceIn(t *testing.T, path string) string {
	t.Helper()
	run, err := ingest.Open(t.Context(), path)
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	fmt.Fprintln(&text, run.WorldSize(), run.Comms(), run.Notes())
	for _, r := range run.Ranks() {
		for _, e := range r.Events() {
			fmt.Fprintln(&text, e)
		}
	}
	return text.String()
}

func finishing(output string) []string {
	return []string{"tracecomp", "record", "--finish", "-o", output}
}

func TestFinishLeavesAloneWhatItCannotFinish(t *testing.T) {
	logsWith := func(name, text string) func() {
		return func() {
			copySample("log-v2", "run.tcz")
			put(name, text)
		}
	}
	sample := func(name string) string { return contentOf(filepath.Join(sharedtest.Root(), "testdata", name)) }
	withHole := func(text string, from, to int) string {
		return text[:from] + strings.Repeat("\x00", to-from) + text[to:]
	}
	log := sample("log-v2/rank-0.events")
	for name, tc := range map[string]struct {
		make func()
		want string
	}{
		"written by hand": {func() {
			put("run.tcz/rank-0.csv", "# mine\nfunction\ninit\nbarrier")
			put("run.tcz/trace.json", `{"world_size":1,"notes":[{"kind":"remark","text":"mine"}]}`)
			put("run.tcz/.settings", "an editor's")
			put("run.tcz/.job", "#!/bin/sh\n")
			put("run.tcz/.module-list", "gcc 12 13 openmpi")
		}, "not the folder of an unfinished recording"},
		"finished":       {func() { copySample("csv-v2", "run.tcz") }, "not the folder of an unfinished recording"},
		"a file":         {func() { put("run.tcz", "mine") }, "not the folder of an unfinished recording"},
		"not yet begun":  {func() { put("run.tcz/.settings", "binary=1 stack_depth=1\n") }, "no rank has written here"},
		"damaged":        {logsWith("run.tcz/rank-0.events", withHole(log, 512, 1024)), "rank-0.events: byte 25: the log is damaged: the checksum"},
		"cut off":        {logsWith("run.tcz/rank-0.events", log[:1000]), "rank-0.events is cut off"},
		"damaged meta":   {logsWith("run.tcz/rank-0.meta", withHole(sample("log-v2/rank-0.meta"), 270, 280)), "rank-0.meta: line 2"},
		"a user's notes": {logsWith("run.tcz/trace.json.notes.txt", "mine"), "trace.json.notes.txt is not the recorder's"},
		"a user's table": {logsWith("run.tcz/rank-0.csv", "mine"), "rank-0.csv is not the recorder's"},
		"a log's copy":   {logsWith("run.tcz/rank-00.events", log), "rank-00.events is not the recorder's"},
		"a user's job":   {logsWith("run.tcz/job-2/trace.json", "{}"), "job-2 holds no logs"},
		"a taken name": {func() {
			logsWith("run-job-2.tcz", "mine")()
			copySample("log-v2", "run.tcz/job-2")
		}, "run-job-2.tcz exists"},
		"a damaged second job": {func() {
			copySample("log-v2", "run.tcz")
			copySample("log-v2", "run.tcz/job-2")
			put("run.tcz/job-2/rank-0.events", withHole(log, 512, 1024))
		}, "job-2/rank-0.events: byte 25"},
		"a linked log": {func() {
			logsWith("elsewhere", log)()
			tracetest.Must(0, os.Remove("run.tcz/rank-0.events"))
			tracetest.Must(0, os.Symlink("../elsewhere", "run.tcz/rank-0.events"))
		}, "rank-0.events is not the recorder's"},
		"damaged and killed": {func() {
			copySample("unfinished/log-v1", "run.tcz")
			put("run.tcz/rank-0.events", withHole(contentOf("run.tcz/rank-0.events"), 12, 60))
		}, "byte 12: the log is damaged"},
		"damaged CSV": {func() {
			copySample("unfinished/csv-v2", "run.tcz")
			put("run.tcz/rank-0.csv", withHole(contentOf("run.tcz/rank-0.csv"), 150, 250))
		}, "rank-0.csv: line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			tc.make()
			before := snapshot()
			expectRun(t, 2, tc.want, finishing("run.tcz")...)
			if after := snapshot(); !maps.Equal(before, after) {
				t.Errorf("the files have changed, and are now %v", slices.Sorted(maps.Keys(after)))
			}
		})
	}
}

func TestFinishKeepsLinksAndPrivacy(t *testing.T) {
	for _, sample := range []string{"log-v1", "log-v2", "unfinished/log-v1"} {
		for private, mode := range map[string]fs.FileMode{"real": 0o700, "real/rank-1.events": 0o600} {
			t.Chdir(t.TempDir())
			copySample(sample, "real")
			tracetest.Must(0, os.Chmod(private, mode))
			tracetest.Must(0, os.Symlink("real", "run.tcz"))
			want := traceIn(t, "run.tcz")
			expectRun(t, 0, "recorded 3 ranks", finishing("run.tcz/")...)
			files := snapshot()
			if len(files) != 3 || files["run.tcz"][0] != 'L' || files["real"][:10] != "-rw-------" || traceIn(t, "run.tcz") != want {
				t.Errorf("%s with a private %s becomes %.10q", sample, private, files)
			}
		}
	}
}

func TestFinishKeepsWhatAUserAddedToCSV(t *testing.T) {
	t.Chdir(t.TempDir())
	copySample("unfinished/csv-v2", "run")
	rows, _, _ := strings.Cut(contentOf("run/rank-0.csv"), "\n#")
	put("run/rank-0.csv", "# mine\n"+contentOf("run/rank-0.csv"))
	put("run/trace.json", strings.Replace(contentOf("run/trace.json"), "{", `{"author":"me","notes":[{"kind":"remark","text":"mine"}],`, 1))
	put("run/trace.json.notes", "mine")
	tracetest.Must(0, os.Chmod("run/rank-0.csv", 0o600))
	want := traceIn(t, "run")
	expectRun(t, 0, "recorded 3 ranks", finishing("run")...)
	if got := snapshot()["run/rank-0.csv"]; got != "-rw-------# mine\n"+rows+"\n" {
		t.Errorf("the file is now %q", got)
	}
	if manifest := contentOf("run/trace.json"); traceIn(t, "run") != want || !strings.Contains(manifest, `"author":"me"`) || contentOf("run/trace.json.notes") != "mine" {
		t.Errorf("something is lost; trace.json is %s", manifest)
	}
	expectRun(t, 2, "not the folder of an unfinished recording", finishing("run")...)
}

// A step is the first system call of some kind on a path, or on any if that is empty.
type killStep struct{ call, path string }

var (
	changingCall = regexp.MustCompile(`(?m)^\d+ +(rename\w*|unlink\w*|mkdir\w*|openat)\((.*)`)
	quoted       = regexp.MustCompile(`"([^"]*)"`)
)

// stepsOf runs tracecomp, and returns the steps by which it changes the working folder.
func stepsOf(t *testing.T, args []string) []killStep {
	t.Helper()
	here, log := tracetest.Must(atomicfile.Target(".")), filepath.Join(t.TempDir(), "log")
	expectRun(t, 0, "recorded", slices.Concat([]string{sharedtest.Program(t, "strace"), "-f", "--detach-on=execve", "-o", log, "-e", "trace=%file", "tracecomp"}, args)...)
	steps := []killStep{{call: "fchmod"}, {call: "fsync"}} // these are on drafts, whose names differ each time
	for _, call := range changingCall.FindAllStringSubmatch(contentOf(log), -1) {
		for _, name := range quoted.FindAllStringSubmatch(call[2], -1) {
			path, isHere := strings.CutPrefix(name[1], here+"/")
			step := killStep{call[1], path}
			changes := step.call != "openat" || strings.Contains(call[2], "O_CREAT")
			if isHere && changes && !atomicfile.IsDraftName(filepath.Base(path)) && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// killAtEachStep runs tracecomp in a new working folder for each step, kills it there, and then calls check.
// The output is a private folder, which prepare fills.
func killAtEachStep(t *testing.T, output string, args []string, prepare func(), check func(step killStep)) {
	t.Helper()
	begin := func() {
		t.Chdir(t.TempDir())
		tracetest.Must(0, os.Mkdir(output, 0o700))
		prepare()
	}
	begin()
	steps := stepsOf(t, args)
	finished := slices.Sorted(maps.Keys(snapshot()))
	if len(steps) < 8 {
		t.Fatalf("the only steps are %v", steps)
	}
	for _, step := range steps {
		begin()
		var paths []string
		if step.path != "" {
			paths = []string{filepath.Join(tracetest.Must(atomicfile.Target(".")), step.path)}
		}
		if printed, err := signalledAt(t, "KILL", step.call, paths, args...).CombinedOutput(); !strings.Contains(fmt.Sprint(err), "killed") {
			t.Fatalf("at %v it was not killed: %v\n%s", step, err, printed)
		}
		expectPrivate(t, step)
		check(step)
		expectPrivate(t, step)
		if left := slices.Sorted(maps.Keys(snapshot())); !slices.Equal(left, finished) {
			t.Errorf("killed at %v, it leaves %v, want %v", step, left, finished)
		}
	}
}

func expectPrivate(t *testing.T, step killStep) {
	t.Helper()
	for _, e := range tracetest.Must(os.ReadDir(".")) {
		if mode := tracetest.Must(e.Info()).Mode(); mode&0o077 != 0 {
			t.Errorf("killed at %v, %s has the mode %v", step, e.Name(), mode)
		}
	}
}

// laterJob returns where the second job's trace is once it is finished.
func laterJob(output string) string {
	if output == "run.tcz" {
		return "run-job-2.tcz"
	}
	return output + "/job-2"
}

func TestFinishKilledAtEachStep(t *testing.T) {
	for sample, output := range map[string]string{"log-v2": "run.tcz", "unfinished/csv-v2": "run"} {
		want := traceIn(t, filepath.Join(sharedtest.Root(), "testdata", sample))
		killAtEachStep(t, output, finishing(output)[1:], func() {
			copySample(sample, output)
			copySample(sample, output+"/job-2")
		}, func(step killStep) {
			expectRun(t, 0, "recorded 3 ranks", finishing(output)...)
			if traceIn(t, output) != want || traceIn(t, laterJob(output)) != want {
				t.Errorf("killed at %v, %s is not whole: %.200s", step, sample, traceIn(t, output))
			}
		})
	}
}

func TestRecordKilledAtEachStep(t *testing.T) {
	program, cache := mpitest.MPICH.Compile(t, "jobs.c", "-g"), recorders // it starts fastest, and needs no launcher
	for _, output := range []string{"run.tcz", "run"} {
		args := []string{"record", "--cache", cache, "-o", output, "--", program, "ring", "5"}
		killAtEachStep(t, output, args, func() {}, func(step killStep) {
			if printed, err := exec.Command("tracecomp", finishing(output)[1:]...).CombinedOutput(); err != nil {
				if ran := tracetest.Must(filepath.Glob("run*/rank-*")); len(ran) > 0 {
					t.Fatalf("killed at %v, it cannot be finished: %s", step, printed)
				}
				tracetest.Must(0, os.RemoveAll(output)) // the job had not started
				tracetest.Must(0, os.Mkdir(output, 0o700))
				expectRun(t, 0, "recorded", append([]string{"tracecomp"}, args...)...)
			}
			run := tracetest.Must(ingest.Open(t.Context(), output))
			if site := run.SiteText(run.Rank(0).Event(0).Site); run.Len() != 4+3*5 || len(run.Comms()[1].Members) != 1 || !strings.HasPrefix(site, "main, jobs.c:") {
				t.Errorf("killed at %v, the trace has %d events on %v, from %s", step, run.Len(), run.Comms(), site)
			}
		})
	}
}
