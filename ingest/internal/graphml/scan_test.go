package graphml

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestTheVectorScanEqualsItsPlainTwin(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		bytesOf := func(alphabet string, most int) *rapid.Generator[[]byte] {
			return rapid.SliceOfN(rapid.SampledFrom([]byte(alphabet)), 0, most)
		}
		var p pattern
		closer := byte('<')
		for range rapid.IntRange(1, 4).Draw(t, "values") {
			fixed := append([]byte{closer}, bytesOf("ab <\"\n", 70).Draw(t, "fixed")...)
			closer = rapid.SampledFrom([]byte(`<"'`)).Draw(t, "closer")
			p.add(fixed, closer)
		}
		p.add([]byte{closer, '>'}, noValue)
		var text []byte
		for range 8 {
			for _, piece := range p.pieces {
				if text = append(text, p.text[piece.start:][:piece.length]...); piece.closer != noValue {
					text = append(text, bytesOf("01x\n\t\xc3", 70).Draw(t, "value")...)
				}
			}
		}
		text[rapid.IntRange(0, len(text)-1).Draw(t, "fault")] = rapid.SampledFrom([]byte("&\r\x00<\"z")).Draw(t, "byte")
		room := rapid.IntRange(0, 9*len(p.pieces)).Draw(t, "room")
		got, want := make([]extent, room), make([]extent, room)
		count := p.scanBytes(text, 0, want)
		if p.scan(text, 0, got) != count || !slices.Equal(got[:count*len(p.pieces)], want[:count*len(p.pieces)]) {
			t.Fatalf("got %v, want %d elements of %v", got, count, want)
		}
	})
}
