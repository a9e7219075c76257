package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/trace"
)

// ManifestName is the file that holds what belongs to a run as a whole.
const ManifestName = "trace.json"

// LoadManifest gives the builder a folder's manifest, if it has one, and what the ranks of an unfinished recording have declared.
func LoadManifest(folder string, b *trace.Builder) error {
	if err := rankmeta.DefineComms(folder, b); err != nil {
		return err
	}
	path := filepath.Join(folder, ManifestName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	text, err := OpenText(path)
	if err != nil {
		return err
	}
	defer text.Close()
	data, err := io.ReadAll(text)
	if err == nil {
		err = b.LoadManifest(data)
	}
	if err != nil {
		return Describe(path, err)
	}
	return nil
}
