package otf2

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	classProcess   = 0
	groupOfProcess = 1

	leastChunk, greatestChunk = 256 << 10, 16 << 20
	// longestString fits the least chunk, even if each byte must be replaced.
	longestString = 32 << 10
)

// groupKind is a group's type, as versions before 1.2 and later ones number it.
type groupKind struct{ old, current byte }

var (
	groupOfLocations = groupKind{6, otf2spec.GroupLocations}
	groupOfRanks     = groupKind{4, otf2spec.GroupRanks}
	groupOfSelf      = groupKind{5, otf2spec.GroupSelf}
)

// definitions writes the global ones, each before the first that refers to it.
type definitions struct {
	chunkedFile
	count   uint64
	strings map[string]uint32
	groups  map[string]uint32
}

func (d *definitions) add(id byte, body fields) {
	d.definition(id, body)
	d.count++
}

func (d *definitions) string(text string) uint32 {
	id, known := d.strings[text]
	if !known {
		id = uint32(len(d.strings))
		d.strings[text] = id
		d.add(otf2spec.DefString, fields{}.c32(id).text(text[:min(len(text), longestString)]))
	}
	return id
}

// group defines equal groups once.
func (d *definitions) group(kind groupKind, members []int) uint32 {
	body := fields{}.c32(d.string("")).byte(kind.old).c32(uint32(len(members)))
	for _, member := range members {
		body = body.c64(uint64(member))
	}
	body = body.byte(kind.current).byte(otf2spec.ParadigmMPI).c32(0)
	id, known := d.groups[string(body)]
	if !known {
		id = uint32(len(d.groups))
		d.groups[string(body)] = id
		d.add(otf2spec.DefGroup, append(fields{}.c32(id), body...))
	}
	return id
}

func (a *archive) writeDefinitions() error {
	// The list of all ranks is one record.
	chunkSize := leastChunk
	for chunkSize < 4*len(a.locations)+1024 {
		chunkSize *= 2
	}
	if chunkSize > greatestChunk {
		return fmt.Errorf("%s are more than OTF2 can list", words.Count(len(a.locations), "rank"))
	}
	d := &definitions{strings: map[string]uint32{}, groups: map[string]uint32{}}
	d.create(filepath.Join(a.folder, archiveName+".def"), chunkSize)
	const nanoseconds, noDate = 1e9, 1<<64 - 1
	d.add(otf2spec.DefClock, fields{}.c64(nanoseconds).c64(0).c64(a.last).c64(noDate))
	d.string("")
	d.add(otf2spec.DefParadigm, fields{otf2spec.ParadigmMPI}.c32(d.string("MPI")).byte(classProcess))
	locations := a.defineLocations(d)
	a.defineRegions(d)
	a.defineComms(d)
	if err := d.close(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(a.folder, archiveName+".otf2"), anchor(chunkSize, locations, d.count), 0o666)
}

func (a *archive) defineLocations(d *definitions) (count uint64) {
	const machine, node = 0, 1
	d.add(otf2spec.DefSystemNode, fields{}.c32(machine, d.string("unknown"), d.string("machine"), otf2spec.Undefined))
	d.add(otf2spec.DefSystemNode, fields{}.c32(node, d.string("unknown"), d.string("node"), machine))
	for rank := range a.locations {
		name := d.string(fmt.Sprint("MPI Rank ", rank))
		d.add(otf2spec.DefLocationGroup, fields{}.c32(uint32(rank), name).byte(groupOfProcess).c32(node, otf2spec.Undefined))
	}
	for rank, threads := range a.locations {
		for i, l := range threads {
			name := "Master thread"
			if i > 0 {
				name = fmt.Sprint("Thread ", l.thread)
			}
			d.add(otf2spec.DefLocation, fields{}.c64(l.id).c32(d.string(name)).byte(otf2spec.LocationThread).c64(l.events).c32(uint32(rank)))
			count++
		}
	}
	return count
}

func (a *archive) defineRegions(d *definitions) {
	region := func(id uint32, name, description string, at trace.Frame, role, paradigm byte) {
		const oldType, flags = 0, 0
		body := fields{}.c32(id, d.string(name), d.string(description)).byte(oldType).c32(d.string(at.File), uint32(at.Line), uint32(at.Line))
		d.add(otf2spec.DefRegion, body.c32(d.string(name)).byte(role).byte(paradigm).c32(flags))
	}
	for id, f := range a.functions {
		if isMPI(f) {
			region(uint32(id), f.Name, "", trace.Frame{File: "MPI"}, roleOf(f), otf2spec.ParadigmMPI)
		} else {
			region(uint32(id), f.Name, "", trace.Frame{}, roleFunction, otf2spec.ParadigmUser)
		}
	}
	for _, site := range a.sites {
		var at trace.Frame
		if frames := a.run.Frames(site); frames != nil {
			at = frames[0]
		}
		region(a.siteRegion(site), site, a.run.SiteText(site), at, roleFunction, otf2spec.ParadigmUser)
	}
}

// The roles of regions.
const (
	roleFunction        = 1
	roleFile            = 27
	roleBarrier         = 15
	roleOneToAll        = 23
	roleAllToOne        = 24
	roleAllToAll        = 25
	roleOtherCollective = 26
	rolePointToPoint    = 28
	roleOneSided        = 29
)

func roleOf(f *trace.Function) byte {
	switch {
	case f.Flow == trace.FlowBarrier:
		return roleBarrier
	case f.Flow == trace.FlowFromRoot:
		return roleOneToAll
	case f.Flow == trace.FlowToRoot:
		return roleAllToOne
	case f.Flow == trace.FlowAllToAll:
		return roleAllToAll
	case f.Class == trace.ClassCollective:
		return roleOtherCollective
	case f.Class == trace.ClassSend || f.Class == trace.ClassRecv || f.Class == trace.ClassSendrecv:
		return rolePointToPoint
	case f.On == trace.ObjectWindow:
		return roleOneSided
	case f.On == trace.ObjectFile:
		return roleFile
	}
	return roleFunction
}

func (a *archive) defineComms(d *definitions) {
	const world, flags = 0, 0
	// The main thread's location has the number of its rank.
	d.group(groupOfLocations, a.comms[world].groups[0])
	for i, c := range a.comms {
		switch name := a.run.Comms()[i].Name; {
		case c == nil:
		case i == world:
			d.add(otf2spec.DefComm, fields{}.c32(c.id, d.string("MPI_COMM_WORLD"), d.group(groupOfRanks, c.groups[0]), otf2spec.Undefined, flags))
		case c.self:
			d.add(otf2spec.DefComm, fields{}.c32(c.id, d.string("MPI_COMM_SELF"), d.group(groupOfSelf, nil), otf2spec.Undefined, flags))
		case len(c.groups) > 1:
			d.add(otf2spec.DefInterComm, fields{}.c32(c.id, d.string(name), d.group(groupOfRanks, c.groups[0]), d.group(groupOfRanks, c.groups[1]), world, flags))
		default:
			d.add(otf2spec.DefComm, fields{}.c32(c.id, d.string(name), d.group(groupOfRanks, c.groups[0]), world, flags))
		}
	}
}

// anchor returns the file that names an archive.
func anchor(definitionChunk int, locations, definitions uint64) []byte {
	const layout, format, plainFiles, uncompressed = 3, 2, 1, 1
	f := fields{otf2spec.Chunk, otf2spec.LittleEndian}.text("OTF2").byte(layout).byte(format)
	f = append(f, 3, 0, 2) // the version whose records these are
	f = f.fixed(eventChunk).fixed(uint64(definitionChunk)).byte(plainFiles).byte(uncompressed).fixed(locations).fixed(definitions)
	// These are the machine, the creator, and a description by which package ingest knows the sizes for totals.
	f = f.text("").text("tracecomp").text("collectives count total bytes")
	f = append(f, 1, 0, 0, 0).text("OTF2::MPI_COMMUNICATION_COMPLETE").text("true")
	f = f.fixed(1).fixed(0) // the trace's id; no snapshots and no thumbnails
	return append(f, otf2spec.EndOfFile, 1, 0)
}
