package trace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// manifestVersion is the version of the CSV format that is written, which trace.json states. Every earlier one is a subset of it.
const manifestVersion = 3

// manifest is the layout of trace.json.
type manifest struct {
	Version        int                     `json:"version"`
	WorldSize      int                     `json:"world_size"`
	Began          int64                   `json:"began_unix_ns,omitempty"`
	Ended          int64                   `json:"ended_unix_ns,omitempty"`
	HidesWildcards bool                    `json:"hides_wildcards,omitempty"`
	Comms          map[string]manifestComm `json:"communicators,omitempty"`
	Sites          map[string]manifestSite `json:"sites,omitempty"`
	Notes          []manifestNote          `json:"notes,omitempty"`
	Outside        map[int]*store.Omitted  `json:"outside,omitempty"`
	stackTree
}

type manifestComm struct {
	Members  []int  `json:"members"`
	Remote   []int  `json:"remote,omitempty"`
	Object   string `json:"object,omitempty"`
	Parent   string `json:"parent,omitempty"`
	Path     string `json:"path,omitempty"`
	Dims     []int  `json:"dims,omitempty"`
	Periodic []bool `json:"periodic,omitempty"`
}

type manifestSite struct {
	Frame
	Caller int `json:"caller,omitempty"` // a stack of the tree
	// Callers is how version 2 has them, and how a person may write them.
	Callers []Frame `json:"callers,omitempty"`
}

// Ended returns when the job was stopped from outside or failed, or was seen running, on the events' clock, if the trace says.
// A launcher takes a second or two to end its ranks, and the time may be off by that much.
func (t *Trace) Ended() (at time.Duration, known bool) {
	if t.began <= 0 || t.ended < t.began {
		return 0, false
	}
	return time.Duration(t.ended - t.began), true
}

// SetRunning states that the job still runs at some time, and returns that time on the events' clock. Call it after LoadManifest.
func (b *Builder) SetRunning(at time.Time) time.Duration {
	b.Note(Note{Kind: NoteRunning, Rank: AnyPeer, Text: "the job still runs, so this is the run so far"})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trace.ended = at.UnixNano()
	elapsed, _ := b.trace.Ended()
	return elapsed
}

type manifestNote struct {
	Kind  NoteKind `json:"kind"`
	Rank  *int     `json:"rank,omitempty"`
	Event int      `json:"event,omitempty"`
	Text  string   `json:"text"`
	Site  string   `json:"site,omitempty"`
	Count int      `json:"count,omitempty"`
}

// Manifest returns, as the JSON of trace.json, all that the trace holds beside
// its events: the world size, communicators, sites, notes, and what a Selection left out.
func (t *Trace) Manifest() ([]byte, error) {
	return json.Marshal(t.manifest(func(string) bool { return true }))
}

// ManifestWithoutTimes is Manifest without any date or reading of a clock, and without the samples' stacks.
func (t *Trace) ManifestWithoutTimes() ([]byte, error) {
	m := t.manifest(func(site string) bool { return !strings.HasPrefix(site, SampledStack) })
	m.Began, m.Ended = 0, 0
	for rank, omitted := range m.Outside {
		untimed := *omitted
		untimed.Init = [2]time.Duration{}
		m.Outside[rank] = &untimed
	}
	return json.Marshal(m)
}

func (t *Trace) manifest(keepsSite func(string) bool) manifest {
	m := manifest{Version: manifestVersion, WorldSize: t.worldSize, Began: t.began, Ended: t.ended, HidesWildcards: t.hidesWildcards}
	m.Comms, m.Outside = map[string]manifestComm{}, map[int]*store.Omitted{}
	for _, c := range t.comms {
		if c.Members != nil || c.Object != ObjectComm || c.Parent != "" || c.Path != "" {
			m.Comms[c.Name] = manifestComm{c.Members, c.Remote, unless(c.Object == ObjectComm, c.Object.String()), c.Parent, c.Path, c.Dims, c.Periodic}
		}
	}
	m.Sites = map[string]manifestSite{}
	for _, site := range slices.Sorted(maps.Keys(t.frames)) {
		if frames := t.frames[site]; keepsSite(site) {
			m.Sites[site] = manifestSite{Frame: frames[0], Caller: m.add(frames[1:])}
		}
	}
	for _, n := range t.notes {
		note := manifestNote{Kind: n.Kind, Event: n.Event, Text: n.Text, Site: n.Site, Count: n.Count}
		if n.Rank >= 0 {
			note.Rank = &n.Rank
		}
		m.Notes = append(m.Notes, note)
	}
	for _, r := range t.ranks {
		if r.data.Omitted != nil {
			m.Outside[r.number] = r.data.Omitted
		}
	}
	return m
}

// LoadManifest takes in what Manifest returned. Call it before the first Rank.
func (b *Builder) LoadManifest(data []byte) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return describeJSON(err)
	}
	var m manifest
	err := json.Unmarshal(data, &m) // it goes on past a value of the wrong type, as a later version may have
	if m.Version > manifestVersion {
		return fmt.Errorf("format version %d is later than %d, the last that this tracecomp reads", m.Version, manifestVersion)
	} else if err != nil {
		return describeJSON(err)
	}
	b.remarkOnUnknown(keys)
	if err := b.SetWorldSize(m.WorldSize); err != nil {
		return err
	}
	for name, c := range m.Comms {
		object := Object(slices.Index(objectNames, cmp.Or(c.Object, ObjectComm.String()))) // DefineComm refuses an unknown one
		if err := b.DefineComm(Comm{name, c.Members, c.Remote, object, c.Parent, c.Path, c.Dims, c.Periodic}); err != nil {
			return err
		}
	}
	if err := m.defineSites(b); err != nil {
		return err
	}
	for _, n := range m.Notes {
		kind := NoteKind(strings.ToLower(strings.TrimSpace(string(n.Kind))))
		note := Note{Kind: kind, Rank: AnyPeer, Event: n.Event, Text: n.Text, Site: n.Site, Count: n.Count}
		if n.Rank != nil {
			note.Rank = *n.Rank
		}
		b.Note(note)
	}
	for rank, omitted := range m.Outside {
		if checkRank("rank", rank) != nil || !plausible(omitted) {
			return fmt.Errorf(`"outside" is damaged at rank %d`, rank)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.omitted = m.Outside
	b.trace.began, b.trace.ended = m.Began, m.Ended
	b.trace.hidesWildcards = b.trace.hidesWildcards || m.HidesWildcards
	return nil
}

func (m *manifest) defineSites(b *Builder) error {
	var used []int
	for _, s := range m.Sites {
		used = append(used, s.Caller)
	}
	if err := m.check(used); err != nil {
		return err
	}
	var frames []Frame
	for site, s := range m.Sites {
		frames = append(append(frames[:0], s.Frame), s.Callers...)
		b.DefineSite(site, m.appendFrames(frames, s.Caller))
	}
	return nil
}

// remarkOnUnknown names the keys that a person has added or misspelled, since no copy of the trace will have them.
func (b *Builder) remarkOnUnknown(keys map[string]json.RawMessage) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[manifest]()) {
		known, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		maps.DeleteFunc(keys, func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, known) })
	}
	if len(keys) > 0 {
		text := "these keys of trace.json are unknown, and so are not read or kept: " + words.QuotedList(slices.Sorted(maps.Keys(keys)))
		b.Note(Note{Kind: NoteRemark, Rank: AnyPeer, Text: text})
	}
}

func plausible(o *store.Omitted) bool {
	const most = 1 << 48
	inRange := func(n int) bool { return n >= 0 && n < most }
	counts := func(c store.Counts) bool { return inRange(c.Events) && inRange(c.Vertices) && inRange(c.AllVertices) }
	if o == nil || !counts(o.Before) || !counts(o.After) {
		return false
	}
	for _, origin := range o.Origins {
		if origin < 0 || origin >= o.Before.Events {
			return false
		}
	}
	badRun := func(run store.SizeRun) bool { return !inRange(run.Count) || run.Bytes < store.UnknownSize }
	return !slices.ContainsFunc(o.Ops, func(op store.OmittedOp) bool {
		return !inRange(op.Position) || !inRange(op.Count) || op.Role > store.Collectives ||
			op.Peer < NoPeer || op.Peer >= MaxRanks || slices.ContainsFunc(op.Sizes, badRun)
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
