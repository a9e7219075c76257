package trace

import "slices"

// NoteHost says on which host a rank ran. The trace keeps only a number for each name, and only if there are several.
func (b *Builder) NoteHost(rank int, name string) {
	if name != "" {
		b.Note(Note{Kind: NoteHost, Rank: rank, Text: name})
	}
}

// numberHosts replaces the names in notes that are ordered by rank.
func numberHosts(notes []Note) []Note {
	isNamed := func(n Note) bool { return n.Kind == NoteHost && n.Text != "" }
	numbers := map[string]int{}
	for _, n := range notes {
		if isNamed(n) && numbers[n.Text] == 0 {
			numbers[n.Text] = len(numbers) + 1
		}
	}
	if len(numbers) < 2 {
		return slices.DeleteFunc(notes, isNamed)
	}
	for i, n := range notes {
		if isNamed(n) {
			notes[i].Text, notes[i].Count = "", numbers[n.Text]
		}
	}
	return notes
}
