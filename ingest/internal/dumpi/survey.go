package dumpi

import (
	"context"
	"os"
	"time"

	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// Values that DUMPI stores for its handles and for MPI's constants.
const (
	worldHandle = 2
	selfHandle  = 3
	nullRequest = 1
	anySource   = -1 // also MPI_PROC_NULL under MPICH
	anyTag      = -1
	undefined   = -32766
)

// survey is what the first pass finds on one rank.
type survey struct {
	cut   string
	timed bool
	began time.Duration // the entry to MPI_Init, or else to the first call
	// steps are the calls that make groups and communicators, in order.
	steps []*step
	// made has the steps that give a communicator.
	made []*step
	// epochs has the steps of MPI_Win_post and MPI_Win_start, whose numbers become their groups.
	epochs  []*step
	threads threadSurvey
	// nullIsWildcard means that the library gave MPI_PROC_NULL the value that stands for a wildcard.
	nullIsWildcard bool
	wildcards      bool
	// calls and failedPolls are by function number.
	calls, failedPolls [endOfStream]int
}

// step is a call that makes a group or a communicator.
type step struct {
	*layout // nil if no recorded call made the communicator
	role    role
	arg     [numberSlots]int
	numbers []int // ranks, ranges of them as triples, or dimensions
	ranges  bool
	// parent and peer made the communicators that the call was given.
	parent, peer *step
	// rank and size are what the program was later told about the result, or -1.
	rank, size int

	process *process
	result  binding
	settled bool
}

// handles follows what a rank's communicator numbers stand for. Both passes use it, so they agree.
type handles map[int]*step

// lookup returns the step that made a communicator. If none is recorded, it calls invent for one.
func (h handles) lookup(handle int, invent func() *step) *step {
	s := h[handle]
	if s == nil {
		s = invent()
		h[handle] = s
	}
	return s
}

func (h handles) update(r *record, made *step) {
	if r.role == freeComm && r.arg[argComm] > selfHandle {
		delete(h, r.arg[argComm])
	} else if made != nil && r.arg[argNewComm] > selfHandle {
		h[r.arg[argNewComm]] = made
	}
}

func surveyFile(ctx context.Context, s *scanner, p *process, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if p.metadata, err = readMetadata(file, info.Size()); err != nil {
		return err
	}
	p.made = []*step{{process: p}, {process: p}}
	known := handles{worldHandle: p.made[0], selfHandle: p.made[1]}
	p.cut, err = s.scan(ctx, file, p.metadata, func(r *record) error {
		p.calls[r.number]++
		if r.foundNothing() {
			p.failedPolls[r.number]++
		}
		if r.timed && (!p.timed || r.role == initialize) {
			p.timed, p.began = true, r.start
		}
		p.threads.observe(r)
		if r.has(argComm) || r.role >= commGroup {
			p.observe(r, known)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.checkFooter()
}

func (p *process) observe(r *record, known handles) {
	var parent, made *step
	if r.has(argComm) {
		parent = known.lookup(r.arg[argComm], func() *step { return p.addStep(&step{role: unrecordedConstructor}) })
	}
	switch {
	case r.role == commRank:
		parent.rank = r.arg[argRank]
	case r.role == commSize:
		parent.size = r.arg[argSize]
	case r.role == shift:
		p.nullIsWildcard = p.nullIsWildcard || r.arg[argSource] == anySource || r.arg[argDest] == anySource
	case r.role.makesGroup():
		p.addStep(newStep(r, parent))
	case r.role.makesComm():
		made = p.addStep(newStep(r, parent))
		if r.role == createIntercomm {
			made.peer = known[r.arg[argOther]]
		}
	case r.PointToPoint():
		p.nullIsWildcard = p.nullIsWildcard || r.has(argDest) && r.arg[argDest] == anySource
		p.wildcards = p.wildcards || r.has(argSource) && r.arg[argSource] == anySource
	}
	known.update(r, made)
}

func newStep(r *record, parent *step) *step {
	s := &step{layout: r.layout, role: r.role, arg: r.arg, parent: parent, ranges: r.hasList(listRanges)}
	for _, list := range []slot{listNumbers, listDims, listRanges} {
		s.numbers = append(s.numbers, r.integers(list)...)
	}
	return s
}

func (p *process) addStep(s *step) *step {
	s.process, s.rank, s.size = p, -1, -1
	p.steps = append(p.steps, s)
	if s.role == epochGroup {
		p.epochs = append(p.epochs, s)
	}
	if s.role.makesComm() {
		p.made = append(p.made, s)
	}
	return s
}

// checkFooter compares the records with the tracer's own count of them.
func (p *process) checkFooter() error {
	for number, l := range layouts() {
		if l == nil || number >= len(p.called)-1 {
			continue
		}
		// The counters have no lock, so threads may lose counts.
		if want := uint32(p.called[number] - p.unrecorded[number]); want != uint32(p.calls[number]) && !p.threads.several {
			return inputerr.AtByte(p.end, "the footer counts %d records of %s, but the file holds %d", want, l.Name, p.calls[number])
		}
	}
	return nil
}
