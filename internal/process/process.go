// Package process tells whether the process that left a file still runs.
// It uses no file lock, because a cluster's file system may have none, or locks that other nodes do not see.
package process

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// ID names a process among those of all hosts, and can be part of a file's name. It is "HOST-NAMESPACE-PID-START",
// with the number of the pid namespace and the start time in clock ticks, or 0 where the system does not tell.
// The recorder's C spells it too.
type ID string

var idParts = regexp.MustCompile(`^(.*-\d+)-([1-9]\d{0,8})-(\d+)$`)

// State is what is known of a process.
type State int

// The states.
const (
	Unknown State = iota // it belongs to another host or container
	Running
	Gone
)

// Of returns the ID of a process on this host.
func Of(pid int) ID {
	_, start := readStat(pid)
	return ID(fmt.Sprintf("%s-%d-%s", here(), pid, start))
}

// Host returns the name of the process's host, or nothing if the ID is damaged.
func (id ID) Host() string {
	parts := idParts.FindStringSubmatch(string(id))
	if parts == nil {
		return ""
	}
	return parts[1][:max(strings.LastIndexByte(parts[1], '-'), 0)]
}

// State looks the process up.
func (id ID) State() State {
	parts := idParts.FindStringSubmatch(string(id))
	if parts == nil || parts[1] != here() {
		return Unknown
	}
	pid, _ := strconv.Atoi(parts[2]) // the pattern allows only numbers that fit
	p, err := os.FindProcess(pid)
	if err != nil {
		return Gone
	}
	defer func() { _ = p.Release() }()
	zombie, start := readStat(pid)
	reused := start != "0" && parts[3] != "0" && start != parts[3]
	if zombie || reused || errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone) {
		return Gone
	}
	return Running
}

// here names the place within which pids are unique.
func here() string {
	host, _ := os.Hostname()
	link, _ := os.Readlink("/proc/self/ns/pid")
	var namespace uint64
	_, _ = fmt.Sscanf(link, "pid:[%d]", &namespace)
	return fmt.Sprintf("%s-%d", host, namespace)
}

func readStat(pid int) (zombie bool, start string) {
	const stateField, startField = 0, 19 // after the program's name, which may hold spaces
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if len(fields) <= startField {
		return false, "0"
	}
	return fields[stateField] == "Z", fields[startField]
}
