package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// debugRoot is where distributions install separate debug files.
const debugRoot = "/usr/lib/debug"

// openDebugFile returns the file with the debug information that was stripped from a module, or nil.
// It looks where GDB does: by the build id, and then by the name in the section .gnu_debuglink.
func openDebugFile(f *elf.File, path string) *elf.File {
	if f.Section(".debug_info") != nil || f.Section(".zdebug_info") != nil {
		return nil
	}
	const noteHead = 16 // three sizes, and "GNU"
	if note := contentOf(f, ".note.gnu.build-id"); len(note) > noteHead+1 {
		id := hex.EncodeToString(note[noteHead:])
		if found, err := elf.Open(filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug")); err == nil {
			return found
		}
	}
	link := contentOf(f, ".gnu_debuglink")
	name, rest, _ := bytes.Cut(link, []byte{0})
	if len(rest) < crc32.Size {
		return nil
	}
	checksum, folder := f.ByteOrder.Uint32(rest[len(rest)-crc32.Size:]), filepath.Dir(path)
	for _, place := range []string{folder, filepath.Join(folder, ".debug"), filepath.Join(debugRoot, folder)} {
		candidate := filepath.Join(place, filepath.Base(string(name)))
		if hasChecksum(candidate, checksum) {
			found, _ := elf.Open(candidate)
			return found
		}
	}
	return nil
}

func contentOf(f *elf.File, section string) []byte {
	s := f.Section(section)
	if s == nil {
		return nil
	}
	data, _ := s.Data()
	return data
}

func hasChecksum(path string, want uint32) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, f)
	return err == nil && sum.Sum32() == want
}
