package trace

import (
	"fmt"
	"strconv"
	"strings"
)

// entries counts a rank's entries to user regions from one event to the next.
type entries struct {
	byName map[string]*regionCount
	// pending are the regions that were entered since the last event, in the order of their first entry.
	pending []*regionCount
	text    []byte
}

type regionCount struct {
	spelled string
	count   int
}

// Enter says that the rank entered a user region. The next event gets that as part of its Entered.
func (r *RankBuilder) Enter(region string) {
	c := r.entries.byName[region]
	if c == nil {
		if r.entries.byName == nil {
			r.entries.byName = map[string]*regionCount{}
		}
		c = &regionCount{spelled: escaper.Replace(strings.ToValidUTF8(region, "\uFFFD"))}
		r.entries.byName[region] = c
	}
	if c.count == 0 {
		r.entries.pending = append(r.entries.pending, c)
	}
	c.count++
}

// takeEntries returns the text of the pending entries, after that which an event has itself.
func (r *RankBuilder) takeEntries(own string) string {
	text, lost := r.entries.text[:0], false
	text = append(text, own...)
	for _, c := range r.entries.pending {
		before := len(text)
		if before > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(append(append(text, c.spelled...), '='), int64(c.count), 10)
		if len(text) > MaxNameLength {
			text, lost = text[:before], true
		}
		c.count = 0
	}
	if lost {
		const remark = "the names of the regions entered between two calls take over %d bytes, the limit, so the further ones are not counted"
		r.builder.Note(Note{Kind: NoteRemark, Rank: AnyPeer, Text: fmt.Sprintf(remark, MaxNameLength)})
	}
	r.entries.text, r.entries.pending = text, r.entries.pending[:0]
	return string(text)
}

// parseEntry reads one word of an event's Entered. A word without a count stands for one entry.
func parseEntry(word string) (region string, count int) {
	if at := strings.LastIndexByte(word, '='); at >= 0 {
		if n, err := strconv.ParseUint(word[at+1:], 10, 40); err == nil {
			return unescaper.Replace(word[:at]), int(n)
		}
	}
	return unescaper.Replace(word), 1
}

// entriesTo returns how many entries to one region an event's Entered has.
func entriesTo(region, entered string) (total int) {
	for word := range strings.SplitSeq(entered, " ") {
		if name, count := parseEntry(word); sameName(region, name) {
			total += count
		}
	}
	return total
}

// renameRegions returns an event's Entered with the regions renamed that may hold a path.
func renameRegions(entered string, rename func(string) string) string {
	if !strings.Contains(entered, "/") {
		return entered
	}
	words := strings.Split(entered, " ")
	for i, word := range words {
		region, count := parseEntry(word)
		if name := rename(region); name != region {
			words[i] = fmt.Sprintf("%s=%d", escaper.Replace(name), count)
		}
	}
	return strings.Join(words, " ")
}
