package record

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	preloadVariable = "LD_PRELOAD"
	folderVariable  = "TRACECOMP_RECORD"
	// Open MPI sends only chosen variables to other nodes, by -x or by this list, and refuses both at once.
	forwardedList = "mca_base_env_list"
	// appCopyName is the file that takes the place of the one after mpirun's --app.
	appCopyName = ".app"
)

// Environment returns the variables, as NAME=value, that make a job record into a folder.
func (l *Library) Environment(folder string) []string {
	return []string{preloadVariable + "=" + l.before(os.Getenv(preloadVariable)), folderVariable + "=" + folder}
}

// LauncherOptions returns what mpirun needs to pass the Environment on to other nodes.
func (l *Library) LauncherOptions() []string {
	if !l.openMPI {
		return nil
	}
	return []string{"-x", preloadVariable, "-x", folderVariable}
}

// before puts the recorder first, so that it sees the program's calls and not another tool's.
func (l *Library) before(preloaded string) string {
	return strings.TrimSuffix(l.Path+":"+preloaded, ":")
}

// adapt returns the command and the variables to add for a recorded run.
func (l *Library) adapt(command []string, folder string) (words, environment []string, err error) {
	environment = l.Environment(folder)
	words = l.keepPreloaded(command)
	if !l.openMPI {
		return words, environment, nil
	}
	launcher, options := launcherIn(words), l.LauncherOptions()
	list, delimiter := configuredList(words, launcher)
	forwarded := delimiter + preloadVariable + delimiter + folderVariable
	if list != "" {
		environment, options = append(environment, "OMPI_MCA_"+forwardedList+"="+list+forwarded), nil
	}
	for i := 1; i < len(words); i++ {
		if words[i-1] == forwardedList || strings.HasPrefix(words[i], "OMPI_MCA_"+forwardedList+"=") {
			words[i] += forwarded
			options = nil
		}
	}
	if launcher < 0 {
		return words, environment, nil
	}
	// With an app file, mpirun takes each program's options from there alone.
	for i := launcher + 1; i < len(words)-1; i++ {
		if words[i] == "--app" || words[i] == "-app" {
			if copied, err := l.copyAppFile(words[i+1], folder, options); err != nil || copied != "" {
				words[i+1] = copied
				return words, environment, err
			}
		}
	}
	return slices.Concat(words[:launcher+1], withOptions(words[launcher+1:], options)), environment, nil
}

// keepPreloaded adds the recorder wherever a command sets LD_PRELOAD itself.
func (l *Library) keepPreloaded(command []string) []string {
	words := slices.Clone(command)
	afterEnv := false // only assignments and options have followed the program env
	for i, word := range command {
		follows := func(back int, options ...string) bool { return i >= back && slices.Contains(options, command[i-back]) }
		own, sets := strings.CutPrefix(word, preloadVariable+"=")
		if sets && (afterEnv || follows(1, "-x", "-genv", "-env")) {
			words[i] = preloadVariable + "=" + l.before(own)
		} else if follows(1, preloadVariable) && follows(2, "-genv", "-env") {
			words[i] = l.before(word)
		}
		continuesEnv := strings.Contains(word, "=") || strings.HasPrefix(word, "-") || follows(1, "-u", "-C")
		afterEnv = filepath.Base(word) == "env" || afterEnv && continuesEnv
	}
	return words
}

// withOptions puts options before each of the programs in mpirun's arguments.
func withOptions(arguments, options []string) []string {
	words := slices.Clone(options)
	for _, word := range arguments {
		words = append(words, word)
		if word == ":" {
			words = append(words, options...)
		}
	}
	return words
}

// copyAppFile returns the path of a copy whose lines pass the recorder on. If there is no such
// file, the word belongs to the program or mpirun will complain, and the path is empty.
func (l *Library) copyAppFile(path, folder string, options []string) (string, error) {
	text, unreadable := os.ReadFile(path)
	var lines []string
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") && !strings.HasPrefix(words[0], "//") {
			lines = append(lines, strings.Join(withOptions(l.keepPreloaded(words), options), " ")+"\n")
		}
	}
	if unreadable != nil || len(lines) == 0 {
		return "", nil
	}
	copied := filepath.Join(folder, appCopyName)
	if err := os.WriteFile(copied, []byte(strings.Join(lines, "")), 0o666); err != nil {
		return "", fmt.Errorf("cannot copy the app file %s: %w", path, err)
	}
	return copied, nil
}

// configuredList returns the variables that Open MPI is set to forward, by the environment or by one of its files.
func configuredList(command []string, launcher int) (list, delimiter string) {
	info := "ompi_info"
	if launcher >= 0 {
		if path, err := exec.LookPath(command[launcher]); err == nil {
			info = filepath.Join(filepath.Dir(path), info)
		}
	}
	listing, _ := exec.Command(info, "--param", "mca", "base", "--level", "9", "--parsable").Output()
	valueOf := func(name string) string {
		_, rest, _ := strings.Cut(string(listing), ":param:"+name+":value:")
		value, _, _ := strings.Cut(rest, "\n")
		return cmp.Or(os.Getenv("OMPI_MCA_"+name), strings.Trim(value, `"`))
	}
	return valueOf(forwardedList), cmp.Or(valueOf(forwardedList+"_delimiter"), ";")
}
