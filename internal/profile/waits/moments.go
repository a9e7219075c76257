package waits

import (
	"slices"
	"sync/atomic"
)

const blockMoments = 256

// Uses counts how often a replay will ask for the moments in each block of calls or events, so that it knows when to forget them.
type Uses []int32

// NewUses returns the counts for so many moments.
func NewUses(moments int) Uses { return make(Uses, moments/blockMoments+1) }

// Add counts one use. It is safe for concurrent use.
func (u Uses) Add(index int) { atomic.AddInt32(&u[index/blockMoments], 1) }

// Moments holds the Times that a replay has passed and will still ask for.
type Moments struct {
	width int
	uses  Uses
	// blocks has each block's index in pool. Zero is none.
	blocks, spare []int32
	pool          []Times
}

// NewMoments returns an empty store for Times of some length.
func NewMoments(uses Uses, width int) *Moments {
	return &Moments{width: width, uses: slices.Clone(uses), blocks: make([]int32, len(uses)), pool: []Times{nil}}
}

// Keep stores a moment, unless none of its block will be asked for.
func (m *Moments) Keep(index int, moment Times) {
	block := index / blockMoments
	if m.uses[block] == 0 {
		return
	}
	if m.blocks[block] == 0 {
		if len(m.spare) == 0 {
			m.spare, m.pool = append(m.spare, int32(len(m.pool))), append(m.pool, make(Times, blockMoments*m.width))
		}
		m.blocks[block], m.spare = m.spare[len(m.spare)-1], m.spare[:len(m.spare)-1]
	}
	copy(m.pool[m.blocks[block]][index%blockMoments*m.width:], moment)
}

// Take returns a moment, for one of its uses. That is valid until the next Keep.
func (m *Moments) Take(index int) Times {
	m.Drop(index)
	return m.pool[m.blocks[index/blockMoments]][index%blockMoments*m.width:][:m.width]
}

// Drop gives up one use of a moment, which need not have been kept yet.
func (m *Moments) Drop(index int) {
	block := index / blockMoments
	if m.uses[block]--; m.uses[block] == 0 && m.blocks[block] != 0 {
		m.spare = append(m.spare, m.blocks[block])
	}
}
