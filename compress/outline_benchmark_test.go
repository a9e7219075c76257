package compress_test

import (
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func BenchmarkOutline(b *testing.B) {
	sharedtest.OnLAMMPSAndHalo(b, func(b *testing.B, path string) {
		g := tracetest.Open(b, path)
		for b.Loop() {
			outline(g)
		}
	})
}
