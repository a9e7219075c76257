package paraver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// header is the first line: "#Paraver (date):end_unit:nodes(cpus):applications:tasks(threads:node,…),communicators".
type header struct {
	unit time.Duration
	end  int64
	// firstRanks has the rank of each application's first task, and then the number of all.
	firstRanks []int
}

var (
	headerParts = regexp.MustCompile(`^#Paraver\s*\([^)]*\):(\d+)(_[num]s)?:\d+(?:\([^)]*\))?:\d+:(.*)`)
	application = regexp.MustCompile(`(\d+)\(([^)]*)\)`)
	units       = map[string]time.Duration{"": time.Microsecond, "_ns": time.Nanosecond, "_us": time.Microsecond, "_ms": time.Millisecond}
	errHeader   = errors.New(`the header is cut off or damaged: it should be like "#Paraver (date):900_ns:1(2):1:2(1:1,1:1),1"`)
)

func (r *run) readHeader(line string) error {
	if strings.Contains(line, "\r") {
		return errors.New("the lines end in a carriage return alone, which Paraver does not read either; convert them with mac2unix")
	}
	parts := headerParts.FindStringSubmatch(line)
	if parts == nil {
		return errHeader
	}
	r.end, _ = strconv.ParseInt(parts[1], 10, 64)
	r.unit, r.firstRanks = units[parts[2]], []int{0}
	size := 0
	for _, found := range application.FindAllStringSubmatch(parts[3], -1) {
		tasks := strings.Count(found[2], ":")
		if found[1] != strconv.Itoa(tasks) {
			return fmt.Errorf("the header gives an application %s tasks, and lists %d", found[1], tasks)
		}
		for i, task := range strings.Split(found[2], ",") {
			if _, node, _ := strings.Cut(task, ":"); i < tasks {
				r.builder.NoteHost(size+i, node)
			}
		}
		size += tasks
		r.firstRanks = append(r.firstRanks, size)
	}
	if size == 0 {
		return errHeader
	}
	if err := r.builder.SetWorldSize(size); err != nil {
		return err
	}
	for number := range size {
		r.ranks = append(r.ranks, &rank{number: number})
	}
	r.own = partition.Of(r.partition, r.ranks, func(*rank) int64 { return 1 })
	for _, own := range r.own {
		own.isOwn = true
	}
	return nil
}

// rankOf takes an application and a task, which both count from 1.
func (r *run) rankOf(application, task int64) (*rank, error) {
	if application < 1 || application >= int64(len(r.firstRanks)) || task < 1 || task > int64(r.firstRanks[application]-r.firstRanks[application-1]) {
		return nil, fmt.Errorf("the header has no task %d in application %d", task, application)
	}
	return r.ranks[r.firstRanks[application-1]+int(task)-1], nil
}

// comm is a communicator. Extrae gives all that have the same members one number.
type comm struct {
	trace.Comm
	isUsed bool
	// roots has that of each collective with a root, in their order. Only a root's own record says which rank it is.
	roots []root
}

type root struct {
	rank int32
	// evidence is 0 if no rank has claimed to be the root.
	evidence int8
}

// readComm reads "c:application:number:size:tasks…".
func (r *run) readComm(fields []int64) error {
	if len(fields) < 3 || fields[2] != int64(len(fields)-3) {
		return errors.New("the communicator does not have as many members as it says")
	}
	var members []int
	for _, task := range fields[3:] {
		member, err := r.rankOf(fields[0], task)
		if err != nil {
			return err
		}
		members = append(members, member.number)
	}
	return r.defineComm(fields[1], members, nil)
}

// readIntercomm reads "i:application:number:communicator:leader:communicator:leader".
func (r *run) readIntercomm(fields []int64) error {
	if len(fields) != 6 || r.comms[fields[2]] == nil || r.comms[fields[4]] == nil {
		return errors.New("the intercommunicator does not join two communicators that come before it")
	}
	return r.defineComm(fields[1], r.comms[fields[2]].Members, r.comms[fields[4]].Members)
}

// defineComm keeps the first definition, since Extrae repeats them all for each application.
func (r *run) defineComm(number int64, members, remote []int) error {
	if r.comms[number] != nil {
		return nil
	}
	c := &comm{Comm: trace.Comm{Name: fmt.Sprint("comm-", number), Members: members, Remote: remote}}
	if len(r.comms) == 0 && len(members) == len(r.ranks) && slices.IsSorted(members) {
		c.Name = trace.World
	}
	r.comms[number] = c
	return nil
}
