//go:build linux || darwin

package wasmcache

import (
	"os"
	"strconv"
)

// An entry of the cache is trusted only if it has a seal: an empty file beside it, whose name has the size,
// mode and modification time that the entry had when it was written. Checking it costs no reading.

func sealOf(entry string) string {
	info, err := os.Lstat(entry)
	if err != nil {
		return ""
	}
	name := entry
	for _, n := range []int64{info.Size(), int64(info.Mode()), info.ModTime().UnixNano()} {
		name += "-" + strconv.FormatInt(n, 10)
	}
	return name + ".seal"
}

func removeDamaged(cache string) {
	for _, entry := range unsealedEntries(cache) {
		_ = os.RemoveAll(entry)
	}
}

func seal(cache string) {
	for _, entry := range unsealedEntries(cache) {
		_ = os.WriteFile(sealOf(entry), nil, 0o600) // without it, the next start compiles again
	}
}

// unsealedEntries looks in the cache's folders, one for each version of the compiler. An entry is named
// by a SHA-256 in hexadecimal. A longer name is a seal, or an entry that another process is still writing.
func unsealedEntries(cache string) (entries []string) {
	const nameLength = 64
	versions, _ := os.ReadDir(cache)
	for _, version := range versions {
		folder := cache + "/" + version.Name()
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			if len(file.Name()) != nameLength {
				continue
			}
			entry := folder + "/" + file.Name()
			if _, err := os.Lstat(sealOf(entry)); err != nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}
