package table

import "slices"

const (
	recentBits = 7
	// A call with more numbers than this is not worth a copy.
	longestRecent = 256
)

// recentCalls remembers the text of some calls, each in the one place that its hash gives.
type recentCalls [1 << recentBits]recentCall

type recentCall struct {
	function string
	numbers  []int
	text     []byte
}

// find returns the call's entry, whose text is empty if it is new.
func (r *recentCalls) find(function string, numbers []int) *recentCall {
	hash := uint64(len(function))
	for _, n := range numbers[:min(len(numbers), longestRecent)] {
		hash = hash*31 + uint64(n)
	}
	call := &r[hash*0x9e3779b97f4a7c15>>(64-recentBits)]
	if call.function != function || !slices.Equal(call.numbers, numbers) {
		call.function, call.numbers, call.text = function, call.numbers[:0], call.text[:0]
		if len(numbers) <= longestRecent {
			call.numbers = append(call.numbers, numbers...)
		}
	}
	return call
}

func (call *recentCall) keep(text []byte) {
	if len(call.numbers) > 0 {
		call.text = append(call.text, text...)
	}
}
