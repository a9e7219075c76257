package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/process"
)

func TestTheOldFileStaysUnlessAllGoesWell(t *testing.T) {
	for outcome, want := range map[string]string{"fails": "old", "is interrupted": "old", "succeeds": "new"} {
		folder := t.TempDir()
		path := filepath.Join(folder, "out")
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(context.Background())
		err := Write(ctx, path, func(f *os.File) error {
			_, err := f.WriteString("new")
			switch outcome {
			case "fails":
				err = errors.New(outcome)
			case "is interrupted":
				cancel()
			}
			return err
		})
		cancel()
		got, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(folder); string(got) != want || len(files) != 1 || (err == nil) != (want == "new") {
			t.Errorf("when writing %s: %q among %d files, and %v", outcome, got, len(files), err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeNew(f *os.File) error {
	_, err := f.WriteString("new")
	return err
}

func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func TestWhatIsOnDiskBeforeTheRename(t *testing.T) {
	defer func() { syncFile = (*os.File).Sync }()
	path := filepath.Join(t.TempDir(), "out")
	var syncs []string
	syncFile = func(f *os.File) error {
		synced := "the folder"
		if IsDraft(f) {
			synced = "a draft with " + contentOf(f.Name())
		}
		syncs = append(syncs, synced+", while the file holds "+cmp.Or(contentOf(path), "nothing"))
		return nil
	}
	must(0, WriteDurable(t.Context(), path, writeNew))
	must(0, os.WriteFile(path, []byte("old"), 0o600))
	must(0, Write(t.Context(), path, writeNew))
	want := []string{
		"a draft with new, while the file holds nothing", "the folder, while the file holds new",
		"a draft with new, while the file holds old", "the folder, while the file holds new",
	}
	if !slices.Equal(syncs, want) {
		t.Errorf("synced %q", syncs)
	}

	must(0, os.WriteFile(path, []byte("old"), 0o600))
	syncFile = func(*os.File) error { return syscall.EIO }
	if err := Write(t.Context(), path, writeNew); !errors.Is(err, syscall.EIO) || contentOf(path) != "old" {
		t.Errorf("after a failed sync: %v, and the file holds %q", err, contentOf(path))
	}
}

func TestADanglingLinkStaysAndItsTargetIsMade(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.MkdirAll("far/away", 0o777))
	for link, target := range map[string]string{
		"near": "far/away", "file": "near/second", "far/away/second": "../made", "folder": "near/../run", "loop": "loop",
	} {
		must(0, os.Symlink(target, link))
	}
	must(0, Write(t.Context(), "file", writeNew))
	must(0, WriteFolder(t.Context(), "folder/", func(draft string) error { return os.WriteFile(draft+"/a", []byte("new"), 0o600) }))
	for _, path := range []string{"far/made", "file", "far/run/a", "folder/a"} {
		if contentOf(path) != "new" {
			t.Errorf("%s holds %q", path, contentOf(path))
		}
	}
	if err := Write(t.Context(), "loop", writeNew); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a link to itself: %v", err)
	}
}

func TestOnlyAKilledWritersFilesAreCleared(t *testing.T) {
	draft := draftOf(deadProcess()) + "/"
	for name, c := range map[string]struct {
		files   []string
		cleared bool
	}{
		"killed while writing":      {[]string{draft + "b"}, true},
		"killed while moving":       {[]string{draft + moveList, draft + "b", "a"}, true},
		"a file of the user's":      {[]string{draft + "b", "a"}, false},
		"the same, beside the move": {[]string{draft + moveList, "a", "notes"}, false},
	} {
		folder := t.TempDir()
		must(0, os.Mkdir(filepath.Join(folder, draft), 0o777))
		for _, file := range c.files {
			must(0, os.WriteFile(filepath.Join(folder, file), []byte("a\x00b\x00"), 0o600))
		}
		err := CheckEmpty(folder)
		for _, file := range c.files {
			if gone := contentOf(filepath.Join(folder, file)) == ""; gone != c.cleared || (err == nil) != c.cleared {
				t.Errorf("%s: %s is gone: %v, and the error is %v", name, file, gone, err)
			}
		}
	}
}

func TestALiveWritersDraftIsKept(t *testing.T) {
	folder := t.TempDir()
	must(0, WriteFolder(t.Context(), folder, func(draft string) error {
		if CheckEmpty(folder) == nil {
			t.Error("a folder that is being written counts as empty")
		}
		return os.WriteFile(filepath.Join(draft, "a"), nil, 0o600)
	}))
	if entries := must(os.ReadDir(folder)); len(entries) != 1 || entries[0].Name() != "a" {
		t.Errorf("the folder holds %v", entries)
	}
}

func deadProcess() process.ID {
	child := exec.Command("true")
	must(0, child.Start())
	id := process.Of(child.Process.Pid)
	must(0, child.Wait())
	return id
}

func draftOf(writer process.ID) string { return ".tracecomp-0123456789-" + string(writer) + ".partial" }

func TestTheNextWriterRemovesOnlyDeadDrafts(t *testing.T) {
	const old = 25 * time.Hour
	files := []struct {
		name    string
		age     time.Duration
		removed bool
	}{
		{draftOf(deadProcess()), 0, true},
		{draftOf(deadProcess()) + "/rank-0.csv", 0, true},
		{draftOf(process.Of(os.Getpid())), old, false},
		{draftOf("far-1-2-3"), time.Hour, false},
		{draftOf("far-1-2-4"), old, true},
		{draftOf("far-1-2-5") + "/rank-0.csv", old, false}, // its folder is new
		{".tracecomp-notes", old, false},
	}
	for _, write := range []func(path string) error{
		func(path string) error { return Write(t.Context(), path, writeNew) },
		func(path string) error { return WriteFolder(t.Context(), path, func(string) error { return nil }) },
	} {
		folder := t.TempDir()
		for _, f := range files {
			path := filepath.Join(folder, f.name)
			must(0, os.MkdirAll(filepath.Dir(path), 0o777))
			must(0, os.WriteFile(path, []byte("half"), 0o600))
			must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-f.age)))
		}
		must(0, write(filepath.Join(folder, "out")))
		for _, f := range files {
			if removed := contentOf(filepath.Join(folder, f.name)) == ""; removed != f.removed {
				t.Errorf("%s of age %v is removed: %t", f.name, f.age, removed)
			}
		}
	}
}

func TestRestrictLetsInNobodyNew(t *testing.T) {
	for _, c := range []struct{ folder, file, want fs.FileMode }{
		{0o755, 0o644, 0o644}, {0o700, 0o644, 0o600}, {0o750, 0o666, 0o640}, {0o744, 0o644, 0o600}, {0o777, 0o600, 0o600}, {0o777, 0o666, 0o664},
	} {
		folder := t.TempDir()
		source, output := must(os.Create(folder+"/source")), must(os.Create(folder+"/output"))
		must(0, cmp.Or(source.Chmod(c.file), os.Chmod(folder, c.folder)))
		must(0, Restrict(output, 0o664, must(os.Stat(folder)), must(source.Stat())))
		if got := must(output.Stat()).Mode(); got != c.want {
			t.Errorf("a file of %o in a folder of %o gives %o, want %o", c.file, c.folder, got, c.want)
		}
		must(0, cmp.Or(source.Close(), output.Close()))
	}
}
