package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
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
