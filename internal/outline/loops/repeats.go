package loops

// repeat is a maximal stretch that holds its shortest period at least twice.
type repeat struct{ start, end, period int32 }

func (r repeat) secondEnd() int32 { return r.start + 2*r.period }

// suffix relates the suffix at a position to the nearest smaller one on each side.
type suffix struct {
	next, nextCommon         int32 // its position, and the length of the prefix they share
	previous, previousCommon int32
}

// repeatFinder finds all repeats by way of the runs theorem (Bannai and others): under one of
// the two orders of the symbols, each repeat has a period that reaches from some position
// exactly to the next smaller suffix. Those are found in linear time by Ellert's method.
type repeatFinder[S Symbol] struct {
	text     []S
	suffixes []suffix
	repeats  []repeat
	// The comparison that looked furthest ended at reach, and was of suffixes shift apart.
	reach, shift int32
}

// find returns the repeats in no particular order. They are valid until the next call. It needs room for each suffix.
func (f *repeatFinder[S]) find(text []S, room []suffix) []repeat {
	f.text, f.suffixes, f.repeats = text, room, f.repeats[:0]
	for _, flip := range []S{0, ^S(0)} {
		f.findNextSuffixes(flip)
		f.collect(flip != 0)
	}
	return f.repeats
}

// findNextSuffixes fills in the suffixes, under the order that flip reverses or not.
func (f *repeatFinder[S]) findNextSuffixes(flip S) {
	text, suffixes, n := f.text, f.suffixes, int32(len(f.text))
	f.reach = 0
	for right := range n {
		left, common := right-1, int32(0)
		if left >= 0 && text[left] == text[right] {
			common = f.common(left, right, 0)
		}
		for left >= 0 && (right+common == n || text[left+common]^flip > text[right+common]^flip) {
			s := &suffixes[left]
			s.next, s.nextCommon = right, common
			left = s.previous
			if common != s.previousCommon {
				common = min(common, s.previousCommon)
			} else if left >= 0 && (common > 0 || text[left] == text[right]) {
				common = f.common(left, right, common)
			}
		}
		suffixes[right] = suffix{next: n, previous: left, previousCommon: common}
	}
}

// common returns the length of the prefix that two suffixes share, of which some is known.
// Within the furthest comparison the answer is that of an earlier pair, so no symbol matches twice.
func (f *repeatFinder[S]) common(left, right, known int32) int32 {
	if right+known < f.reach {
		if earlier := &f.suffixes[left-f.shift]; earlier.next == right-f.shift {
			known = earlier.nextCommon
		} else {
			known = f.suffixes[right-f.shift].previousCommon
		}
		if right+known < f.reach {
			return known
		}
		known = f.reach - right
	}
	for int(right+known) < len(f.text) && f.text[left+known] == f.text[right+known] {
		known++
	}
	f.reach, f.shift = right+known, right-left
	return known
}

// collect extends each candidate period to the left, and keeps those that repeat.
func (f *repeatFinder[S]) collect(flipped bool) {
	text, n := f.text, int32(len(f.text))
	for at := range n {
		s := &f.suffixes[at]
		period, end := s.next-at, s.next+s.nextCommon
		lacking := period - s.nextCommon
		switch {
		case s.next == n, flipped && end == n: // both orders find a repeat that ends the text
			continue
		case lacking > at, lacking > 0 && text[at-lacking] != text[s.next-lacking]:
			continue
		case at >= period && f.suffixes[at-period].next == at && f.suffixes[at-period].nextCommon >= period:
			continue // a later period of a repeat
		}
		start := at
		for start > 0 && text[start-1] == text[start-1+period] {
			start--
		}
		if at-start >= lacking {
			f.repeats = append(f.repeats, repeat{start, end, period})
		}
	}
}
