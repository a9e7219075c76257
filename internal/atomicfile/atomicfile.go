// Package atomicfile makes an output appear whole or not at all.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write calls fill with a new file, which takes the place of path only if fill
// succeeds and ctx is still live. A device or pipe is written directly.
func Write(ctx context.Context, path string, fill func(*os.File) error) error {
	target := resolve(path)
	old, err := os.Stat(target)
	exists := err == nil
	if exists {
		// This refuses folders and read-only files, which a rename would not.
		f, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return describe(path, target, err)
		}
		if !old.Mode().IsRegular() {
			return describe(path, target, fillAndClose(f, fill))
		}
		_ = f.Close()
	}
	draft := draftBeside(target)
	f, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return describe(path, draft, err)
	}
	defer func() { _ = os.Remove(draft) }() // even if fill panics
	if exists {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return describe(path, draft, publish(ctx, draft, target, fillAndClose(f, fill)))
}

// WriteFolder calls fill with a new folder, whose files appear in path only if
// fill succeeds and ctx is still live. The folder path must be absent or empty.
func WriteFolder(ctx context.Context, path string, fill func(folder string) error) error {
	target, err := filepath.Abs(resolve(path))
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(target)
	switch {
	case len(entries) > 0:
		return notEmpty(path)
	case err == nil:
		return describe(path, target, fillExisting(ctx, target, fill))
	case !errors.Is(err, fs.ErrNotExist):
		return describe(path, target, err)
	}
	draft := draftBeside(target)
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return describe(path, "", err)
	}
	return describe(path, draft, publish(ctx, draft, target, fill(draft)))
}

// CheckEmpty refuses, ahead of long work, a path that WriteFolder would.
func CheckEmpty(path string) error {
	entries, err := os.ReadDir(path)
	switch {
	case len(entries) > 0:
		return notEmpty(path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return describe(path, path, err)
}

func notEmpty(path string) error {
	return fmt.Errorf("%s: the folder is not empty; name a new one, or empty it", path)
}

// fillExisting keeps the folder itself, which may be a mount point or someone's working directory.
func fillExisting(ctx context.Context, folder string, fill func(string) error) error {
	draft := draftBeside(filepath.Join(folder, "trace"))
	if err := os.Mkdir(draft, 0o777); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return err
	}
	entries, err := os.ReadDir(draft)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	for _, e := range entries {
		if err := os.Rename(filepath.Join(draft, e.Name()), filepath.Join(folder, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func draftBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".tracecomp-"+rand.Text()[:10]+".partial")
}

func fillAndClose(f *os.File, fill func(*os.File) error) error {
	if err := fill(f); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

func publish(ctx context.Context, draft, target string, err error) error {
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = os.Rename(draft, target)
	}
	if err != nil {
		_ = os.RemoveAll(draft)
	}
	return err
}

// describe puts the user's path in place of the one that was really written.
// Errors about other files, such as an input that fill reads, stay as they are.
func describe(path, written string, err error) error {
	var failed *fs.PathError
	if errors.As(err, &failed) && written != "" && !isWithin(failed.Path, written) {
		return err
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%s: cannot write: %w", path, errno)
	}
	return err
}

func isWithin(path, root string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}
