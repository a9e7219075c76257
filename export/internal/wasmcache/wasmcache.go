//go:build linux || darwin

// Package wasmcache gives each user a cache of their own for go-graphviz's compiled code.
//
// While it is initialised, go-graphviz runs the code that it finds in
// $TMPDIR/go-graphviz, and panics if it cannot read or write there. On a shared
// machine, that would stop every user but the first. So this package changes
// TMPDIR until Restore. Go initialises it first: it waits only for os, and its
// path sorts before path/filepath, for which go-graphviz waits.
package wasmcache

import (
	"os"
	"strconv"
	"syscall"
)

const (
	variable = "TMPDIR"
	// room is the bytes that the compiled code may take.
	room = 16 << 20
)

var original, wasSet = os.LookupEnv(variable)

func init() {
	folder := os.TempDir() + "/tracecomp-" + strconv.Itoa(os.Geteuid())
	_ = os.Mkdir(folder, 0o700)
	if !isPrivate(folder) || !hasRoom(folder) {
		folder = os.DevNull // go-graphviz then does without a cache
	}
	_ = os.Setenv(variable, folder)
}

// Restore gives TMPDIR its value back.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, original)
	} else {
		_ = os.Unsetenv(variable)
	}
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
