package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// manifestVersion is the version of the CSV format, which trace.json states.
const manifestVersion = 1

// manifest is the layout of trace.json.
type manifest struct {
	Version   int                     `json:"version"`
	WorldSize int                     `json:"world_size"`
	Comms     map[string]manifestComm `json:"communicators,omitempty"`
	Notes     []manifestNote          `json:"notes,omitempty"`
	Outside   map[int]*annex.Cut      `json:"outside,omitempty"`
}

type manifestComm struct {
	Members []int `json:"members"`
	Remote  []int `json:"remote,omitempty"`
}

type manifestNote struct {
	Kind  NoteKind `json:"kind"`
	Rank  *int     `json:"rank,omitempty"`
	Event int      `json:"event,omitempty"`
	Text  string   `json:"text"`
}

// Manifest returns, as the JSON of trace.json, all that the trace holds beside
// its events: the world size, communicators, notes, and what a Selection left out.
func (t *Trace) Manifest() ([]byte, error) {
	m := manifest{Version: manifestVersion, WorldSize: t.worldSize, Comms: map[string]manifestComm{}, Outside: map[int]*annex.Cut{}}
	for _, c := range t.comms {
		if c.Members != nil {
			m.Comms[c.Name] = manifestComm{c.Members, c.Remote}
		}
	}
	for _, n := range t.notes {
		note := manifestNote{Kind: n.Kind, Event: n.Event, Text: n.Text}
		if n.Rank >= 0 {
			note.Rank = &n.Rank
		}
		m.Notes = append(m.Notes, note)
	}
	for _, r := range t.ranks {
		if cut := *annex.Of(r); cut != nil {
			m.Outside[r.number] = cut
		}
	}
	return json.Marshal(m)
}

// LoadManifest takes in what Manifest returned. Call it before the first Rank.
func (b *Builder) LoadManifest(data []byte) error {
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return describeJSON(err)
	}
	if head.Version > manifestVersion {
		return fmt.Errorf("format version %d is later than %d, the last that this tracecomp reads", head.Version, manifestVersion)
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return describeJSON(err)
	}
	if err := b.SetWorldSize(m.WorldSize); err != nil {
		return err
	}
	for name, c := range m.Comms {
		if err := b.DefineComm(Comm{Name: name, Members: c.Members, Remote: c.Remote}); err != nil {
			return err
		}
	}
	for _, n := range m.Notes {
		note := Note{Kind: n.Kind, Rank: AnyPeer, Event: n.Event, Text: n.Text}
		if n.Rank != nil {
			note.Rank = *n.Rank
		}
		b.Note(note)
	}
	for rank, cut := range m.Outside {
		if checkRank("rank", rank) != nil || !plausible(cut) {
			return fmt.Errorf(`"outside" is damaged at rank %d`, rank)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cuts = m.Outside
	return nil
}

func plausible(cut *annex.Cut) bool {
	const most = 1 << 48
	inRange := func(n int) bool { return n >= 0 && n < most }
	tallies := func(t annex.Tally) bool { return inRange(t.Events) && inRange(t.Vertices) && inRange(t.AllVertices) }
	if cut == nil || !tallies(cut.Before) || !tallies(cut.After) {
		return false
	}
	for _, origin := range cut.Origins {
		if origin < 0 || origin >= cut.Before.Events {
			return false
		}
	}
	return !slices.ContainsFunc(cut.Ghosts, func(g annex.Ghost) bool {
		return !inRange(g.Position) || !inRange(g.Count) || g.Role > annex.Collectives || g.Peer < NoPeer || g.Peer >= MaxRanks
	})
}

func describeJSON(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return inputerr.AtByte(syntax.Offset, "%w", err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return inputerr.AtByte(wrong.Offset, "%q cannot be a %s", wrong.Field, wrong.Value)
	}
	return err
}
