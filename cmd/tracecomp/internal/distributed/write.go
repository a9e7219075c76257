package distributed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// The sections of an export.
const (
	head = iota
	nodes
	edges
	tail
	sections
)

// parts takes a process's export, and puts each section at its place in a file. Without a file it only counts.
type parts struct {
	file    io.WriterAt
	first   bool // only the first process writes the head and the tail
	section int
	at      [sections]int
}

func (w *parts) EndSection() { w.section++ }

func (w *parts) Write(text []byte) (n int, err error) {
	if !w.first && (w.section == head || w.section == tail) {
		return len(text), nil
	}
	if n = len(text); w.file != nil {
		n, err = w.file.WriteAt(text, int64(w.at[w.section]))
	}
	w.at[w.section] += n
	return n, err
}

// write formats the partition twice: once to learn where its parts go, and once to write them.
func (p *process) write(ctx context.Context) error {
	w := &parts{first: p.index == 0}
	if err := p.Export(ctx, w, p.condensed); err != nil {
		return err
	}
	w.section = head
	for section, start := head, 0; section < sections; section++ {
		offsets := p.offsets(w.at[section])
		w.at[section], start = start+offsets[p.index], start+offsets[p.processes]
	}
	return p.writeShared(ctx, func(draft *os.File) error {
		w.file = draft
		return p.Export(ctx, w, p.condensed)
	})
}

func (p *process) pack(ctx context.Context) error {
	t := p.draft.Trace()
	if err := p.finishBare(ctx, graphdata.Remote{}); err != nil {
		return err
	}
	p.partition, p.draft, p.condensed = nil, nil, nil
	return p.writeShared(ctx, func(draft *os.File) error { return archive.WritePartition(ctx, draft, t, p.team, p.PackOptions...) })
}

// writeShared has all processes fill a draft that process 0 makes. It becomes the output if all succeed.
func (p *process) writeShared(ctx context.Context, fill func(*os.File) error) error {
	if p.index == 0 {
		return atomicfile.Write(ctx, p.Output, func(draft *os.File) error {
			path, err := filepath.Abs(draft.Name())
			p.allgather([]byte(path))
			if err = cmp.Or(err, fill(draft)); err == nil {
				p.comm.Barrier()
			}
			return err
		})
	}
	draft, err := os.OpenFile(string(p.allgather(nil)[0]), os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("%s: process %d cannot write: %w; the output must be on a file system that all processes share", p.Output, p.index, errors.Unwrap(err))
	}
	if err := cmp.Or(fill(draft), draft.Close()); err != nil {
		return fmt.Errorf("%s: cannot write: %w", p.Output, cmp.Or(errors.Unwrap(err), err))
	}
	p.comm.Barrier()
	return nil
}
