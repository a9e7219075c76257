package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFolder calls fill with a new folder, whose files appear in path only if
// fill succeeds and ctx is still live. The folder path must be absent or empty.
func WriteFolder(ctx context.Context, path string, fill func(folder string) error) error {
	target, err := Target(path)
	if err != nil {
		return err
	}
	sweep(filepath.Dir(target))
	if err := CheckEmpty(path); err != nil {
		return err
	}
	// An existing folder is kept and filled, because it may be a mount point or someone's working directory.
	draft, publish := draftIn(target), moveFiles
	if _, err := os.Stat(target); err != nil {
		draft, publish = draftIn(filepath.Dir(target)), os.Rename
	}
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return describe(path, "", err)
	}
	defer func() { _ = os.RemoveAll(draft) }()
	err = cmp.Or(fill(draft), ctx.Err())
	if err == nil {
		err = publish(draft, target)
	}
	return describe(path, draft, err)
}

// moveList is a file in a draft that names the files being moved out of it, with a NUL after each.
// If the writer is killed half-way, it tells them from files of the user's.
const moveList = ".moving"

func moveFiles(draft, folder string) error {
	entries, err := os.ReadDir(draft)
	if err != nil {
		return err
	}
	var names []byte
	for _, e := range entries {
		names = append(append(names, e.Name()...), 0)
	}
	if err := os.WriteFile(filepath.Join(draft, moveList), names, 0o666); err != nil {
		return err
	}
	for _, e := range entries {
		if err := os.Rename(filepath.Join(draft, e.Name()), filepath.Join(folder, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

// CheckEmpty refuses a path that WriteFolder would refuse, and can be called ahead of long work.
// If the folder holds only what a killed writer left behind, it removes that.
func CheckEmpty(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return describe(path, path, err)
	}
	leftovers := leftoversIn(path, entries)
	for _, e := range entries {
		if !leftovers[e.Name()] && IsDraftName(e.Name()) {
			return fmt.Errorf("%s: another tracecomp is writing here; if that has ended, remove %s", path, filepath.Join(path, e.Name()))
		}
		if !leftovers[e.Name()] {
			return fmt.Errorf("%s: the folder is not empty; name a new one, or empty it", path)
		}
	}
	for _, e := range entries {
		if err := os.RemoveAll(filepath.Join(path, e.Name())); err != nil {
			return describe(path, "", err)
		}
	}
	return nil
}

// leftoversIn returns the names of a folder's abandoned drafts, and of the files that were being moved out of them.
func leftoversIn(folder string, entries []fs.DirEntry) map[string]bool {
	leftovers := map[string]bool{}
	for _, e := range entries {
		draft := filepath.Join(folder, e.Name())
		if !isAbandoned(draft) {
			continue
		}
		leftovers[e.Name()] = true
		moved, _ := os.ReadFile(filepath.Join(draft, moveList)) // absent unless the move had begun
		for name := range strings.SplitSeq(string(moved), "\x00") {
			leftovers[name] = true
		}
	}
	return leftovers
}
