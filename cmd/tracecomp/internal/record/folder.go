package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/process"
)

// The ranks find the Settings in a file. Whoever makes that file has the output to itself.
const (
	settingsName = ".settings"
	trialName    = ".tracecomp-trial"
	ownerKey     = " owner="
)

// MaxStackDepth is the most frames that a site can have.
const MaxStackDepth = 1024

// The rates of samples. The default is prime, so that samples do not keep step with a program's loop.
const (
	DefaultSampleRate = 127
	MaxSampleRate     = 1000
)

// Settings say what the ranks record.
type Settings struct {
	// Binary makes them write the log that becomes an archive, and not CSV.
	Binary bool
	// StackDepth is the most frames that a site has. Zero keeps whole stacks.
	StackDepth int
	// SampleRate is how many samples a thread takes in a second of its processor time. Zero means none.
	SampleRate int
	// Attended means that this process runs the job and finishes its trace.
	// The paths of the program's files then count from its working folder, and not from each rank's.
	Attended bool
}

// text is a line of settings, and then the work folder, if any.
func (s Settings) text() string {
	binary := map[bool]int{true: 1}[s.Binary]
	line := fmt.Sprintf("binary=%d stack_depth=%d sample_rate=%d", binary, s.StackDepth, s.SampleRate)
	if !s.Attended {
		return line + "\n"
	}
	workFolder, _ := os.Getwd() // without it, each rank takes its own
	return fmt.Sprint(line, ownerKey, process.Of(os.Getpid()), "\n", workFolder)
}

// isAttended reports whether another record still runs, and will finish the output.
func isAttended(folder string) bool {
	text, _ := os.ReadFile(filepath.Join(folder, settingsName))
	line, _, _ := strings.Cut(string(text), "\n")
	_, owner, _ := strings.Cut(line, ownerKey)
	return process.ID(owner) != process.Of(os.Getpid()) && process.ID(owner).State() == process.Running
}

// CheckOutput refuses an output that Prepare would refuse, and can be called ahead of long work.
func CheckOutput(output string) error {
	folder, err := atomicfile.Target(output)
	switch {
	case err != nil:
		return err
	case exists(folder + asideSuffix):
		return fmt.Errorf("%s: an earlier recording is half finished; complete it with tracecomp record --finish -o %[1]s, or name another output", output)
	case exists(folder) && !isFolder(folder):
		return fmt.Errorf("%s: this file exists, and record replaces none; name a new one, or remove it", output)
	case isFile(filepath.Join(folder, settingsName)):
		return errTaken(output)
	}
	return atomicfile.CheckEmpty(output)
}

func errTaken(output string) error {
	return fmt.Errorf("%s: another record has this output; name a new one or, if that job is over, finish or remove it", output)
}

// Prepare makes the output folder, which must be absent or empty, and returns its absolute path.
// It tries a write, so that a job does not run for hours to record nothing.
func Prepare(output string, s Settings) (string, error) {
	if err := CheckOutput(output); err != nil {
		return "", err
	}
	folder, err := atomicfile.Target(output)
	if err == nil {
		err = os.MkdirAll(folder, 0o777)
	}
	if err == nil {
		err = claim(folder, s)
	}
	if errors.Is(err, fs.ErrExist) {
		return "", errTaken(output)
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%s: cannot write: %w; make room there, or name another folder with -o", output, failed.Err)
	}
	return folder, err
}

func claim(folder string, s Settings) error {
	const trialBytes = 64 << 10
	f, err := os.OpenFile(filepath.Join(folder, settingsName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(s.text())
	trial := filepath.Join(folder, trialName)
	err = cmp.Or(err, f.Close(), os.WriteFile(trial, make([]byte, trialBytes), 0o666))
	_ = os.Remove(trial)
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Release undoes Prepare for an output that no rank has written to. It leaves the folder.
func Release(folder string) error {
	j, err := readJob(folder, 1)
	if err != nil || len(j.ranks) > 0 {
		return err
	}
	return removeAll(j.working)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
