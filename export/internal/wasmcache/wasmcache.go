//go:build linux || darwin

// Package wasmcache gives each user a sound cache of their own for go-graphviz's compiled code.
//
// While it is initialised, go-graphviz runs the code that it finds in $TMPDIR/go-graphviz, and
// panics if that is damaged or if it cannot write there. It has no setting for this, so this
// package prepares the folder in its own init:
//
//  1. It makes the private folder $TMPDIR/tracecomp-UID, and removes damaged entries from it.
//  2. It makes $TMPDIR/go-graphviz a link into that folder.
//  3. If someone else has that name, or the cache cannot be used, it changes TMPDIR until Finish.
//
// Of the packages whose imports are initialised, Go takes the one whose path sorts first.
// go-graphviz waits for net, and both net and this package wait for net/netip. So this package
// comes just before net, and package finish just after go-graphviz's compiler. In step 3,
// only a package that is initialised between the two can see the changed TMPDIR.
package wasmcache

import (
	_ "net/netip" // for the order of initialisation; import nothing here that net does not
	"os"
	"strconv"
	"syscall"
)

const (
	variable = "TMPDIR"
	// libraryFolder is what go-graphviz appends to TMPDIR.
	libraryFolder = "/go-graphviz"
	// room is the bytes that the compiled code may take.
	room = 16 << 20
)

var (
	original, wasSet = os.LookupEnv(variable)
	// cache is the folder that go-graphviz uses, or empty if it does without.
	cache string
)

func init() {
	name := "tracecomp-" + strconv.Itoa(os.Geteuid())
	private := os.TempDir() + "/" + name
	_ = os.Mkdir(private, 0o700)
	if !isPrivate(private) || !hasRoom(private) {
		_ = os.Setenv(variable, os.DevNull) // go-graphviz then does without a cache
		return
	}
	cache = private + libraryFolder
	_ = os.Mkdir(cache, 0o700)
	removeDamaged(cache)
	if !ensureLink(os.TempDir()+libraryFolder, name+libraryFolder) {
		_ = os.Setenv(variable, private)
	}
}

// Finish gives TMPDIR its value back, and seals what go-graphviz has just cached.
func Finish() {
	if wasSet {
		_ = os.Setenv(variable, original)
	} else {
		_ = os.Unsetenv(variable)
	}
	if cache != "" {
		seal(cache)
	}
}

// ensureLink makes a symbolic link, and reports whether the path is now the user's own link to target.
func ensureLink(path, target string) bool {
	_ = os.Symlink(target, path)
	var s syscall.Stat_t
	found, _ := os.Readlink(path)
	return found == target && syscall.Lstat(path, &s) == nil && int(s.Uid) == os.Geteuid()
}

func isPrivate(folder string) bool {
	var s syscall.Stat_t
	return syscall.Lstat(folder, &s) == nil && s.Mode&(syscall.S_IFMT|0o777) == syscall.S_IFDIR|0o700 && int(s.Uid) == os.Geteuid()
}

func hasRoom(folder string) bool {
	var disk syscall.Statfs_t
	var fileSize syscall.Rlimit
	return syscall.Statfs(folder, &disk) == nil && disk.Bavail*uint64(disk.Bsize) >= room &&
		syscall.Getrlimit(syscall.RLIMIT_FSIZE, &fileSize) == nil && fileSize.Cur >= room
}
