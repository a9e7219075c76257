package atomicfile

import (
	"io/fs"
	"os"
)

// Restrict gives a file the owner and group of the first source, as far as this process may.
// It then sets the mode, less the permissions of anyone whom some source shuts out.
func Restrict(f *os.File, mode fs.FileMode, sources ...fs.FileInfo) error {
	const groupBits, otherBits = 0o070, 0o007
	if owner, group := ownerOf(sources[0]); f.Chown(owner, group) != nil {
		_ = f.Chown(-1, group)
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	_, ownGroup := ownerOf(info)
	for _, source := range sources {
		allowed := source.Mode().Perm()
		if source.IsDir() {
			searchable := allowed & 0o111
			allowed &= searchable * 0o7
		}
		// Under another group, a user may fall into either class.
		if _, group := ownerOf(source); group != ownGroup {
			both := allowed & (allowed >> 3) & otherBits
			allowed = both<<3 | both
		}
		mode &= allowed | ^fs.FileMode(groupBits|otherBits)
	}
	_ = f.Chmod(mode.Perm()) // some file systems have no modes
	return nil
}
