package paraver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// parser sorts the lines of a .prv file into the ranks' columns.
type parser struct {
	*run
	line   int
	fields []int64
	latest int64 // of the records' times, in the file's unit

	functionNumbers map[[2]int64]int
	siteNumbers     map[string]int
	key             []byte

	states, otherEvents, otherRecords, messages, sends int
	isExcerpt                                          bool // Paraver's cutter has made the file
}

func (r *run) readRecords(ctx context.Context, text *source.Text) error {
	p := &parser{run: r, functionNumbers: map[[2]int64]int{}, siteNumbers: map[string]int{"": 0}}
	r.comms, r.sites = map[int64]*comm{}, []string{""}
	meter, counted := progress.From(ctx), int64(0)
	meter.Expect(text.Size, progress.Bytes)

	lines, isEnded := newScanner(text), false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			isEnded = data[advance-1] == '\n'
		}
		return advance, line, err
	})
	var err error
	for err == nil && lines.Scan() {
		if p.line++; p.line%(1<<12) == 1 {
			meter.Add(text.Consumed() - counted)
			if counted = text.Consumed(); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		err = p.readLine(bytes.TrimSpace(lines.Bytes()))
	}
	isCut := errors.Is(lines.Err(), io.ErrUnexpectedEOF) || err != nil && !isEnded && r.ranks != nil
	if err == nil && !isCut && lines.Err() != nil {
		p.line, err = p.line+1, lines.Err()
	}
	if err == nil && r.ranks == nil {
		err = errHeader
	}
	if err != nil && (!isCut || r.ranks == nil) {
		return inputerr.InFile(r.path, inputerr.AtLine(max(p.line, 1), err))
	}
	return p.finish(isCut, isEnded)
}

// finish completes the columns, and notes what the file lacks.
func (p *parser) finish(isCut, isEnded bool) error {
	note := func(kind trace.NoteKind, format string, arguments ...any) {
		p.builder.Note(trace.Note{Kind: kind, Rank: trace.AnyPeer, Text: fmt.Sprintf(format, arguments...)})
	}
	isFinalized := !slices.ContainsFunc(p.ranks, func(r *rank) bool { return !r.isFinalized })
	if isCut = isCut || !isFinalized && (!isEnded || p.latest < p.end && !p.isExcerpt); isCut {
		note(trace.NoteTruncated, "%s is cut off in line %d, at %s of the %s that its header gives", filepath.Base(p.path), p.line,
			words.Duration(time.Duration(p.latest)*p.unit), words.Duration(time.Duration(p.end)*p.unit))
	}
	if p.isExcerpt {
		note(trace.NoteNoEnd, "the trace was cut out of a longer one")
		note(trace.NoteOmitted, "the calls and messages that reach beyond the ends of the cut are missing")
	}
	if p.sends > 0 && p.messages == 0 && len(p.ranks) > 1 && !isCut {
		note(trace.NoteOmitted, "the trace has sends and no record of a message, as after a filter, so they are shown as going to no rank")
	}
	for what, count := range map[string]int{"state record": p.states, "event": p.otherEvents, "other record": p.otherRecords} {
		if count > 0 {
			note(trace.NoteSkipped, "skipped %s that MPI's calls do not need", words.Count(count, what))
		}
	}
	p.isUnfinished = isCut || p.isExcerpt
	for _, r := range p.ranks {
		for _, t := range r.threads {
			if !p.isUnfinished {
				p.endCall(r, t, blocked)
			}
			t.calls.Seal()
			t.ends.Seal()
		}
	}
	for _, c := range p.comms {
		if c.isUsed {
			if err := p.builder.DefineComm(c.Comm); err != nil {
				return source.Describe(p.path, err)
			}
		}
	}
	return nil
}

func (p *parser) readLine(line []byte) error {
	switch {
	case len(line) == 0:
		return nil
	case p.ranks == nil:
		return p.readHeader(string(line))
	case bytes.HasPrefix(line, []byte(signature)):
		return errors.New("a second trace starts here; keep one in each file")
	case line[0] == '#':
		p.isExcerpt = p.isExcerpt || bytes.Contains(line, []byte(":CUTTER:"))
		return nil
	case len(line) < 2 || line[1] != ':':
		return fmt.Errorf("%.40q is no record", line)
	}
	if err := p.split(line[2:]); err != nil {
		return err
	}
	switch f := p.fields; line[0] {
	case 'c':
		return p.readComm(f)
	case 'i':
		return p.readIntercomm(f)
	case '1':
		if len(f) != 7 {
			return fmt.Errorf("a state has 8 fields, and this one has %d", len(f)+1)
		}
		p.states++
		p.latest = max(p.latest, f[4])
	case '2':
		return p.readEvents(f)
	case '3':
		return p.readMessage(f)
	default:
		p.otherRecords++
	}
	return nil
}

// split reads the numbers between colons. Those of 64 bits, such as addresses, wrap around.
func (p *parser) split(text []byte) error {
	p.fields = p.fields[:0]
	for at := 0; at <= len(text); at++ {
		value, sign, start := int64(0), int64(1), at
		if at < len(text) && text[at] == '-' {
			sign, at = -1, at+1
		}
		digits := at
		for ; at < len(text) && text[at]-'0' <= 9; at++ {
			value = 10*value + int64(text[at]-'0')
		}
		if at == digits || at-digits > 20 || at < len(text) && text[at] != ':' {
			field, _, _ := bytes.Cut(text[start:], []byte(":"))
			return fmt.Errorf("field %d, %.40q, is not a whole number", len(p.fields)+2, field)
		}
		p.fields = append(p.fields, sign*value)
	}
	return nil
}

// locate takes "cpu:application:task:thread", and some times, which it turns into nanoseconds.
func (p *parser) locate(place, times []int64) (*rank, *thread, error) {
	const mostThreads = 1 << 20
	r, err := p.rankOf(place[1], place[2])
	if err != nil {
		return nil, nil, err
	}
	if place[3] < 1 || place[3] > mostThreads {
		return nil, nil, fmt.Errorf("thread %d is outside 1 to %d", place[3], mostThreads)
	}
	for i, t := range times {
		if t < 0 || t > math.MaxInt64/2/int64(p.unit) {
			return nil, nil, fmt.Errorf("the time %d is negative, or past the limit of 146 years", t)
		}
		times[i] *= int64(p.unit)
	}
	return r, r.thread(int(place[3]-1), p.builder), nil
}

// readMessage reads the sender's place and two times, the receiver's place and two times, the size and the tag.
func (p *parser) readMessage(f []int64) error {
	if len(f) != 14 {
		return fmt.Errorf("a message has 15 fields, and this one has %d", len(f)+1)
	}
	p.latest = max(p.latest, f[4])
	sender, from, err := p.locate(f[0:4], f[4:6])
	if err != nil {
		return err
	}
	receiver, to, err := p.locate(f[6:10], f[10:12])
	if err != nil {
		return err
	}
	p.messages++
	m := end{message: int64(p.messages), bytes: sizeOf(f[12]), tag: f[13] & math.MaxInt32}
	sender.addEnd(from, m, trace.Send, f[4], receiver)
	receiver.addEnd(to, m, trace.Post, f[10], sender)
	receiver.addEnd(to, m, trace.Recv, f[11], sender)
	return nil
}

// sizeOf undoes the overflow of a size past 2 GiB, which Extrae writes as a signed number of 32 bits.
func sizeOf(field int64) int64 {
	const largest = 1 << 38
	if field < 0 {
		return int64(uint32(field))
	}
	return min(field, largest)
}

// readEvents reads a place, a time, and pairs of a type and a value.
func (p *parser) readEvents(f []int64) error {
	if len(f) < 7 || len(f)%2 == 0 {
		return fmt.Errorf("an event record has 6 fields and then pairs, and this one has %d", len(f)+1)
	}
	p.latest = max(p.latest, f[4])
	r, t, err := p.locate(f[0:4], f[4:5])
	for at := 5; err == nil && at < len(f); at += 2 {
		if eventType, value := f[at], f[at+1]; eventType >= firstCallType && eventType <= lastCallType {
			err = p.readCall(r, t, f[4], eventType, value)
		} else if !t.addDetail(f[4], eventType, value) {
			p.otherEvents++
		}
	}
	return err
}
