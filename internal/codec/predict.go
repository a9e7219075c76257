package codec

import (
	"iter"
	"math"
	"math/bits"
)

// level is the positions first, first+stride, and so on. Each lies halfway
// between two positions of earlier levels.
type level struct{ first, stride, count int }

// levels yields the levels of a block of n values, from position 0 alone to all odd positions.
func levels(n int) iter.Seq[level] {
	return func(yield func(level) bool) {
		more := yield(level{0, blockValues, 1})
		for half := 1 << bits.Len(uint(n-1)) / 2; more && half > 0; half /= 2 {
			more = yield(level{half, 2 * half, (n + half - 1) / (2 * half)})
		}
	}
}

func (l level) holds(position, n int) bool { return position < n && position%l.stride == l.first }

// neighbours returns the two known values before a level's first position, and the one after.
func (l level) neighbours(known []float32) (a, b, c float32) {
	switch {
	case l.first == 0:
		return 0, 0, 0
	case l.stride < len(known):
		return known[0], known[0], known[l.stride]
	}
	return known[0], known[0], known[0]
}

// interpolate is the cubic through four evenly spaced values, at their middle.
// Here and below, conversions forbid fused operations, so that every
// architecture decodes the same bits.
func interpolate(a, b, c, d float32) float32 {
	return float32((b+c)*(9.0/16)) - float32((a+d)*(1.0/16))
}

// asNeighbour keeps a NaN or an infinity from spreading through predictions.
func asNeighbour(v float32) float32 {
	if v-v != 0 {
		return 0
	}
	return v
}

// quantise codes one level of a block, and notes the positions that it cannot code.
func (w *workspace) quantise(block []float32, l level, limit float32, codes []uint32) {
	// Adding this rounds to a whole number and leaves it in the low bits.
	const rounder = 3 << 22
	known := w.values[:len(block)]
	step := 2 * limit
	perStep := 1 / step
	a, b, c := l.neighbours(known)
	i, ahead := l.first, l.stride+l.stride/2
	for k := range codes {
		d := c
		if i+ahead < len(known) {
			d = known[i+ahead]
		}
		v, predicted := block[i], interpolate(a, b, c, d)
		steps := int32(math.Float32bits(float32((v-predicted)*perStep)+rounder) - math.Float32bits(rounder))
		decoded := predicted + float32(float32(steps)*step)
		if miss := decoded - v; miss < limit && -miss < limit {
			known[i], codes[k] = decoded, uint32(steps<<1^steps>>31)
		} else {
			known[i], codes[k] = asNeighbour(v), 0
			w.exceptions = append(w.exceptions, i)
		}
		a, b, c, i = b, c, d, i+l.stride
	}
}

// reconstruct is the inverse of quantise.
func reconstruct(known []float32, l level, limit float32, codes []uint32) {
	step := 2 * limit
	a, b, c := l.neighbours(known)
	i, ahead := l.first, l.stride+l.stride/2
	for _, code := range codes {
		d := c
		if i+ahead < len(known) {
			d = known[i+ahead]
		}
		steps := int32(code>>1) ^ -int32(code&1)
		known[i] = interpolate(a, b, c, d) + float32(float32(steps)*step)
		a, b, c, i = b, c, d, i+l.stride
	}
}
