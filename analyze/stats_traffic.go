package analyze

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// FileBytes is what all ranks read and wrote through MPI's file calls.
type FileBytes struct {
	Read    int64 `json:"read"`
	Written int64 `json:"written"`
}

// pairTally adds up one rank's traffic by its destination.
type pairTally map[int]*Pair

func (t *pairTally) of(source, dest int) *Pair {
	p := (*engine.ByRank[Pair])(t).Of(dest)
	p.Source, p.Dest = source, dest
	return p
}

func (p *Pair) add(messages int, bytes int64) {
	p.Messages, p.Bytes = p.Messages+messages, saturate.Add(p.Bytes, bytes)
}

func (t pairTally) appendTo(pairs []Pair) []Pair {
	for _, dest := range slices.Sorted(maps.Keys(t)) {
		pairs = append(pairs, *t[dest])
	}
	return pairs
}

// otherTraffic is what one rank moved by other means than messages.
type otherTraffic struct {
	OneSided, Neighbours, Alltoallv pairTally
	Files                           FileBytes
	// These count the calls for which the trace does not say enough.
	WithoutTarget, WithoutPartners, WithoutCounts, WithoutFile int
}

func movesOtherTraffic(f trace.Function) bool {
	return f.Reads || f.Writes || f.Flow == trace.FlowSparse || f.Class == trace.ClassStart
}

// count also adds the bytes of one-sided and file calls to their functions, which have no vertex to count.
func (o *otherTraffic) count(p engine.Piece, functions *counts) {
	g, r := p.Graph, p.Events
	uses := map[listUse]int{}
	for i, e := range stream.Rows(r, p.First, p.End) {
		f := e.Function()
		if e.Kind() == trace.Collective {
			o.countList(uses, r, i)
		}
		if !f.Reads && !f.Writes || r.Status(i) != trace.Returned || r.Peer(i) == trace.NullPeer || r.Arguments(i).Error != "" {
			continue
		}
		bytes := r.Bytes(i)
		if sum := functions.of(e); e.Kind() == trace.Local {
			sum.Bytes = saturate.Add(sum.Bytes, bytes)
		}
		switch {
		case f.On == trace.ObjectWindow && r.Peer(i) >= 0:
			o.OneSided.of(r.Number(), r.Peer(i)).add(1, bytes)
		case f.On == trace.ObjectWindow:
			o.WithoutTarget++
		case bytes == 0 && g.Trace().Comms()[r.Comm(i)].Object != trace.ObjectFile:
			o.WithoutFile++
		case f.Reads:
			o.Files.Read = saturate.Add(o.Files.Read, bytes)
		default:
			o.Files.Written = saturate.Add(o.Files.Written, bytes)
		}
	}
	o.addLists(uses, r.Number(), g.Run().WorldSize)
}

// listUse is a list of partners, known by the Arguments that hold it.
type listUse struct {
	arguments   *trace.Arguments
	isAlltoallv bool
}

// countList notes that a collective sent the blocks of a list.
func (o *otherTraffic) countList(uses map[listUse]int, r *trace.Rank, i int) {
	f, a := r.Operation(i), r.Arguments(i)
	isAlltoallv := f.Flow == trace.FlowSparse && !f.Neighbors
	neighbours, _ := r.Neighbors(i)
	switch {
	case len(neighbours) > 0, isAlltoallv && a.To != nil:
		uses[listUse{a, isAlltoallv}]++
	case isAlltoallv && !a.Empty:
		o.WithoutCounts++
	// A tracer that records arguments may give no list to a rank without neighbours.
	case f.Neighbors && a.To == nil && (!r.HasArguments() || a.From == nil && r.Bytes(i) > 0):
		o.WithoutPartners++
	}
}

// addLists goes through each list once, however often a loop repeats it. What a rank keeps of an alltoallv is no traffic.
func (o *otherTraffic) addLists(uses map[listUse]int, rank, worldSize int) {
	for use, calls := range uses {
		tally := &o.Neighbours
		if use.isAlltoallv {
			tally = &o.Alltoallv
		}
		for p := range use.arguments.To.All(worldSize) {
			if p.Rank != rank || !use.isAlltoallv {
				tally.of(rank, p.Rank).add(calls, saturate.Times(p.Bytes, calls))
			}
		}
	}
}

// addOtherTraffic takes the ranks in order.
func (s *Stats) addOtherTraffic(ranks []otherTraffic) {
	s.OneSidedPairs, s.NeighborPairs, s.AlltoallvPairs = []Pair{}, []Pair{}, []Pair{}
	var withoutTarget, withoutPartners, withoutCounts, withoutFile int
	for _, o := range ranks {
		s.OneSidedPairs, s.NeighborPairs = o.OneSided.appendTo(s.OneSidedPairs), o.Neighbours.appendTo(s.NeighborPairs)
		s.AlltoallvPairs = o.Alltoallv.appendTo(s.AlltoallvPairs)
		s.FileBytes = FileBytes{saturate.Add(s.FileBytes.Read, o.Files.Read), saturate.Add(s.FileBytes.Written, o.Files.Written)}
		withoutTarget += o.WithoutTarget
		withoutPartners += o.WithoutPartners
		withoutCounts += o.WithoutCounts
		withoutFile += o.WithoutFile
	}
	remark := func(calls int, noun, lacking, consequence string) {
		if calls > 0 {
			s.Remarks = append(s.Remarks, fmt.Sprintf("The trace lacks the %s of %s, so %s.", lacking, words.Count(calls, noun), consequence))
		}
	}
	remark(withoutTarget, "one-sided call", "targets", "that traffic is in no pair")
	remark(withoutPartners, "neighbourhood collective", "partners", "that traffic is in no pair")
	remark(withoutCounts, "alltoallv call", "partners", "that traffic is in no pair")
	remark(withoutFile, "file call", "sizes", "those bytes are not counted")
}
