package graphml

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/run/store"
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
			p.add(fixed, closer, rapid.SampledFrom([]reading{asExtent, asWhole, asSeconds}).Draw(t, "reading"))
		}
		p.add([]byte{closer, '>'}, 0, asEnd)
		var text []byte
		for range rapid.SampledFrom([]int{8, scanElements + 2}).Draw(t, "elements") {
			for _, piece := range p.pieces {
				if text = append(text, piece.text[:piece.length]...); piece.reading < asNothing {
					text = append(text, rapid.OneOf(bytesOf("01x\n\t\xc3", 70), bytesOf("0199", 10), bytesOf("0019995.", 17)).Draw(t, "value")...)
				}
			}
		}
		text[rapid.IntRange(0, len(text)-1).Draw(t, "fault")] = rapid.SampledFrom([]byte("&\r\x00<\"z")).Draw(t, "byte")
		got, want := make([]found, len(p.pieces)), make([]found, len(p.pieces))
		count := p.scanBytes(text, 0, want, 0)
		scanned := p.scan(text, 0, got)
		for i, piece := range p.pieces {
			if piece.reading == asNothing {
				got[i] = want[i]
			}
		}
		if scanned != count || !slices.EqualFunc(got, want, func(a, b found) bool { return slices.Equal(a[:count], b[:count]) }) {
			t.Fatalf("got %v, want %d elements of %v", got, count, want)
		}
	})
}

func TestScannedNumbersAreThoseOfStrconv(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		var p pattern
		p.add([]byte("<"), ',', asWhole)
		p.add([]byte(","), '>', asSeconds)
		p.add([]byte(">"), 0, asEnd)
		whole := rapid.StringMatching(`0|[1-9][0-9]{0,7}`).Draw(t, "whole")
		seconds := rapid.StringMatching(`(0|[1-9][0-9]{0,5})(\.[0-9]{0,9})?`).Draw(t, "seconds")
		values := make([]found, 3)
		count := p.scan([]byte(strings.Repeat("<"+whole+","+seconds+">", 20)), 0, values)
		wantWhole, _ := strconv.ParseInt(whole, 10, 64)
		wantSeconds, _ := strconv.ParseFloat(seconds, 64)
		for _, i := range []int{0, 19} { // one for the vectors, and one for the end of the text
			if count != 20 || values[0][i] != wantWhole || store.Seconds(values[1][i], 0) != wantSeconds {
				t.Fatalf("%s and %s gave %d and %d ns, in %d elements", whole, seconds, values[0][i], values[1][i], count)
			}
		}
	})
}
