// Package atomicfile makes an output appear whole or not at all. The output is
// written as a hidden draft beside its destination, and renamed when it is complete.
// The next writer in that folder removes the drafts of one that was killed.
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
	"syscall"
)

// Write calls fill with a draft, which takes the place of path only if fill succeeds and ctx
// is still live. If path is a symbolic link, the link stays and its target is written.
//
// A draft that replaces a file is synced first, so that a power failure leaves the old content
// or the new. A new file is not synced: that would take longer than most commands do.
//
// A pipe or a device, which a rename must not replace, is written directly. If ctx ends while it blocks, Write returns without waiting for fill.
func Write(ctx context.Context, path string, fill func(*os.File) error) error {
	return write(ctx, path, fill, false)
}

// WriteDurable is Write for a file that must be on disk on return even if it
// is new, because the user may then delete the data that it was made from.
func WriteDurable(ctx context.Context, path string, fill func(*os.File) error) error {
	return write(ctx, path, fill, true)
}

func write(ctx context.Context, path string, fill func(*os.File) error, durable bool) error {
	target, err := followLinks(path)
	if err != nil {
		return describe(path, "", err)
	}
	if isStream(target) {
		return describe(path, target, writeStream(ctx, target, fill))
	}
	old, err := os.Stat(target)
	replacing := err == nil
	if replacing {
		// Opening refuses a read-only file, which a rename would replace.
		f, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return describe(path, target, err)
		}
		_ = f.Close()
	}
	sweep(filepath.Dir(target))
	draft, mode := draftIn(filepath.Dir(target)), fs.FileMode(0o666)
	if replacing {
		mode = 0o600 // nobody may open it before it has the old file's permissions
	}
	f, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return describe(path, draft, err)
	}
	defer func() { _ = os.Remove(draft) }() // even if fill panics
	if replacing {
		durable, err = true, Restrict(f, old.Mode(), old)
	}
	if err == nil {
		err = fill(f)
	}
	if err == nil && durable {
		err = Sync(f)
	}
	err = cmp.Or(err, f.Close(), ctx.Err())
	if err == nil {
		err = os.Rename(draft, target)
	}
	if err == nil && durable {
		SyncFolder(filepath.Dir(target))
	}
	return describe(path, draft, err)
}

// syncFile is a variable so that a test can see when it is called.
var syncFile = (*os.File).Sync

// Sync puts a file on disk, if its file system can do that.
func Sync(f *os.File) error {
	err := syncFile(f)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// SyncFolder puts a rename on disk. It reports no failure, because the output is
// already in place, and a folder may be writable without being readable.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = Sync(folder)
		_ = folder.Close()
	}
}

// Target returns the absolute path, without symbolic links, at which an output would be made.
func Target(path string) (string, error) {
	target, err := followLinks(cmp.Or(strings.TrimRight(path, "/"), path))
	if err == nil && !filepath.IsAbs(target) {
		var folder string
		if folder, err = os.Getwd(); err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		target = filepath.Join(folder, target)
	}
	return target, describe(path, "", err)
}

// followLinks returns the path that a chain of symbolic links ends at, which need not exist.
// It stops at the name of an open descriptor, such as /dev/fd/1.
func followLinks(path string) (string, error) {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			return path, nil // whoever writes there reports the missing folder, or makes it
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			return path, nil
		}
		path = link
		if !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link // Join would drop a ".." that follows another link
		}
	}
	return "", syscall.ELOOP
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
