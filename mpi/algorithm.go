package mpi

import (
	"fmt"
	"strconv"
	"strings"
)

// Algorithm is a way to do some collectives: Binomial, RecursiveDoubling,
// Ring, NTSL, Endpoints or Hybrid, as a value.
type Algorithm interface {
	validate() error
	// text is what ParseAlgorithm reads.
	text() string
}

func (Binomial) text() string          { return "binomial" }
func (RecursiveDoubling) text() string { return "recursive-doubling" }
func (Ring) text() string              { return "ring" }
func (a NTSL) text() string            { return fmt.Sprintf("ntsl:%d", a.SegmentBytes) }
func (a Endpoints) text() string       { return fmt.Sprintf("endpoints:%d", a.Chunk) }
func (a Hybrid) text() string          { return fmt.Sprintf("hybrid:%g:%d", a.Ratio, a.Threshold) }

// ParseAlgorithm reads "binomial", "recursive-doubling", "ring", "ntsl:SegmentBytes",
// "endpoints:Chunk" or "hybrid:Ratio:Threshold". The numbers may be left out.
func ParseAlgorithm(text string) (Algorithm, error) {
	const largest = 1 << 40
	var numbers [2]float64
	words := strings.SplitN(text, ":", 1+len(numbers))
	for i, word := range words[1:] {
		var err error
		if numbers[i], err = strconv.ParseFloat(word, 64); err != nil || !(numbers[i] >= 0 && numbers[i] <= largest) {
			return nil, fmt.Errorf("in the algorithm %.40q, %.40q is not a number from 0 to 10¹²", text, word)
		}
	}
	first, second := numbers[0], numbers[1]
	for _, a := range []Algorithm{
		Binomial{}, RecursiveDoubling{}, Ring{},
		NTSL{SegmentBytes: int(first)}, Endpoints{Chunk: int(first)}, Hybrid{Ratio: first, Threshold: int(second)},
	} {
		if own := strings.Split(a.text(), ":"); own[0] == words[0] && len(words) <= len(own) {
			return a, a.validate()
		}
	}
	return nil, fmt.Errorf("no algorithm is written %.40q", text)
}
