package mpi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// report is what one address space knows at the end of a run. Its exported fields travel between processes.
type report struct {
	Time                   time.Duration
	Calls, Messages, Bytes int64
	Blocked                []string // a phrase for each rank
	Comms                  []trace.Comm
	Logs                   []rankLog
	Cause                  string
	cause                  error
}

type rankLog struct {
	Rank int
	Data []byte
}

func (w *world) report() *report {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &report{cause: w.cause}
	if w.cause != nil {
		p.Cause = w.cause.Error()
	}
	for _, r := range w.ranks {
		p.Time = max(p.Time, r.ended)
		p.Calls, p.Messages, p.Bytes = p.Calls+r.calls, p.Messages+r.messages, p.Bytes+r.bytes
		if r.blockedIn != "" {
			p.Blocked = append(p.Blocked, fmt.Sprintf("rank %d in %s", r.number, r.blockedIn))
		}
		r.log.flush()
		p.Logs = append(p.Logs, rankLog{r.number, r.log.data})
		r.log.data = nil
	}
	for _, g := range w.groups {
		p.Comms = append(p.Comms, trace.Comm{Name: g.name, Members: g.members})
	}
	return p
}

// assemble joins the reports of a run, which are in the order of their ranks.
func assemble(ctx context.Context, config Config, reports []*report, notes ...trace.Note) (*Result, error) {
	var (
		result  Result
		cause   error
		blocked []string
	)
	for _, p := range reports {
		result.Time = max(result.Time, p.Time)
		result.Calls += p.Calls
		result.Messages += p.Messages
		result.Bytes += p.Bytes
		blocked = append(blocked, p.Blocked...)
		if p.cause != nil {
			cause = p.cause
		} else if cause == nil && p.Cause != "" {
			cause = errors.New(p.Cause)
		}
	}
	if len(blocked) > 0 && cause != nil {
		const listed = 8
		if len(blocked) > listed {
			blocked = append(blocked[:listed], fmt.Sprintf("and %d more", len(blocked)-listed))
		}
		cause = fmt.Errorf("%w; blocked: %s", cause, strings.Join(blocked, ", "))
	}
	if config.Tracing != TraceNothing {
		// An interrupted run keeps its trace too.
		if err := result.buildTrace(context.WithoutCancel(ctx), config, reports, notes); err != nil {
			return &result, errors.Join(cause, err)
		}
	}
	return &result, cause
}

func (result *Result) buildTrace(ctx context.Context, config Config, reports []*report, notes []trace.Note) error {
	b := trace.NewBuilder()
	for _, note := range notes {
		b.Note(note)
	}
	if err := b.SetWorldSize(config.Ranks); err != nil {
		return err
	}
	for _, p := range reports {
		matches := make([][]Match, len(p.Logs))
		used := make([]atomic.Bool, len(p.Comms))
		err := pool.Each(ctx, len(p.Logs), func(i int) error {
			log := &p.Logs[i]
			rank := b.Rank(log.Rank)
			defer func() { rank.Close(); log.Data = nil }()
			return replay(log.Data, len(p.Comms), func(r *row) error {
				if config.Matches && r.kind == trace.Recv && r.status == trace.Returned && r.peer >= 0 {
					matches[i] = append(matches[i], Match{r.peer, r.sendEvent, log.Rank, rank.Position()})
				}
				if !used[r.group].Load() {
					used[r.group].Store(true)
				}
				return rank.Append(trace.Event{
					Function: r.function.String(), Kind: r.kind, Status: r.status, Wildcard: r.wildcard, Continues: r.continues,
					Peer: r.peer, Tag: r.tag, Bytes: int64(r.bytes), Comm: p.Comms[r.group].Name,
					Request: trace.Request(r.request), Start: r.start, End: r.end, Repeat: r.repeats + 1,
				})
			})
		})
		for i, comm := range p.Comms {
			if err == nil && used[i].Load() {
				err = b.DefineComm(comm)
			}
		}
		if err != nil {
			return err
		}
		result.Matches = append(result.Matches, slices.Concat(matches...)...)
	}
	var err error
	result.Trace, err = b.Finish()
	return err
}
