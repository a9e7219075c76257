package structure

import (
	"math"
	"slices"
)

// Disorder returns about how many bits it takes to say which way the sequences
// went through some parts. Fixed loops and regular branches take none.
func Disorder(parts []Part) (bits float64) {
	for i := range parts {
		p := &parts[i]
		switch {
		case p.Kind == Step:
			continue
		case p.Kind == Branch:
			bits += p.choices()
		case p.Orderless:
			bits += float64(p.Visits)
		case p.End > p.First+1: // how often one step repeats mostly depends on the rank alone
			bits += float64(p.Taken) * math.Log2(float64(p.Passes.Max-p.Passes.Min+1))
		}
		bits += Disorder(p.Body)
	}
	return bits
}

// choices returns the bits that say on which passes a branch is taken.
func (d *Detail) choices() float64 {
	if d.When() != Sometimes || d.Else {
		return 0
	}
	taken, skipped, all := float64(d.Taken), float64(d.Of-d.Taken), float64(d.Of)
	return taken*math.Log2(all/taken) + skipped*math.Log2(all/skipped)
}

// When is the passes on which a branch is taken.
type When uint8

// The rules that a branch may follow.
const (
	Sometimes When = iota
	Always
	OnFirst
	OnLast
	ButFirst
	ButLast
	EveryNth
)

// When returns the rule that a branch follows on the ranks that take it.
func (d *Detail) When() When {
	switch {
	case d.Taken >= d.Of:
		return Always
	case d.Taken == d.Entries && d.OnFirst == d.Taken:
		return OnFirst
	case d.Taken == d.Entries && d.OnLast == d.Taken:
		return OnLast
	case d.Taken == d.Of-d.Entries && d.OnFirst == 0:
		return ButFirst
	case d.Taken == d.Of-d.Entries && d.OnLast == 0:
		return ButLast
	case d.Every > 0:
		return EveryNth
	}
	return Sometimes
}

// HasOrderless reports whether some loop's parts come in no fixed order.
func HasOrderless(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Kind != Step && (p.Orderless || HasOrderless(p.Body)) })
}
