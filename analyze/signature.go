package analyze

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/tracecomp/tracecomp/graph"
)

type digest [sha256.Size]byte

// signature is what a comparison needs of a run.
type signature struct {
	worldSize, vertices int
	ranks               map[int]*packedRank
}

type packedRank struct {
	tokens, siteIndex squeezed
	sites             []callSite
}

func pack(g *graph.Graph, rank int, tokens []uint64) *packedRank {
	first, end := g.OnRank(rank)
	if first == end {
		return nil
	}
	p, indexOf, indexes := &packedRank{tokens: squeeze(tokens)}, map[rawSite]uint64{}, make([]uint64, 0, end-first)
	for v := first; v < end; v++ {
		site := rawSiteOf(g, v)
		if _, known := indexOf[site]; !known {
			indexOf[site], p.sites = uint64(len(p.sites)), append(p.sites, site.spell(g.Trace()))
		}
		indexes = append(indexes, indexOf[site])
	}
	p.siteIndex = squeeze(indexes)
	return p
}

// squeezed is words in compressed pieces, of which each is within s2's limit.
type squeezed [][]byte

// Neither squeeze nor words can fail on its own data.
func squeeze(words []uint64) (pieces squeezed) {
	for piece := range slices.Chunk(words, 1<<20) {
		raw, _ := binary.Append(nil, binary.LittleEndian, piece)
		pieces = append(pieces, slices.Clone(s2.Encode(nil, raw)))
	}
	return pieces
}

func (pieces squeezed) words() (words []uint64) {
	for _, piece := range pieces {
		raw, _ := s2.Decode(nil, piece)
		more := make([]uint64, len(raw)/8)
		_, _ = binary.Decode(raw, binary.LittleEndian, more)
		words = append(words, more...)
	}
	return words
}

func (s *signature) digest(prepare func(tokens []uint64)) digest {
	hash := sha256.New()
	_ = binary.Write(hash, binary.LittleEndian, int64(s.worldSize))
	for _, rank := range slices.Sorted(maps.Keys(s.ranks)) {
		tokens := s.ranks[rank].tokens.words()
		prepare(tokens)
		_ = binary.Write(hash, binary.LittleEndian, append([]uint64{uint64(rank), uint64(len(tokens))}, tokens...))
	}
	return digest(hash.Sum(nil))
}

func (p *packedRank) countAlone(common []bool, count func(map[callSite]int)) (alone int) {
	for _, has := range common {
		if !has {
			alone++
		}
	}
	if count != nil && alone > 0 {
		own := map[callSite]int{}
		for j, site := range p.siteIndex.words() {
			if !common[j] {
				own[p.sites[site]]++
			}
		}
		count(own)
	}
	return alone
}
