package compress

import (
	"crypto/sha256"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
)

// teamOf returns the processes that hold the other partitions, or nil for a whole run.
func teamOf(g *graph.Graph) *partition.Team { return (*graphdata.Graph)(g).Remote().Team }

// portableProgram is what mergeRanks needs of a program, in terms that mean the same in every partition.
type portableProgram struct {
	Rank, Length     int
	Shape            [sha256.Size]byte
	Peers, SlotRoles []int32
	Roles            []string
}

// joinPrograms returns the programs and the members of all partitions. The programs serve only to be merged.
func joinPrograms(g *graph.Graph, programs []*program, members map[int32][]int) ([]*program, map[int32][]int) {
	type part struct {
		Programs []portableProgram
		Members  map[string][]int
	}
	own, comms := part{Members: map[string][]int{}}, g.Trace().Comms()
	for comm, ranks := range members {
		own.Members[comms[comm].Name] = ranks
	}
	for _, p := range programs {
		roles := make([]string, len(p.roles))
		for role, comm := range p.roles {
			roles[role] = comms[comm].Name
		}
		own.Programs = append(own.Programs, portableProgram{p.rank, p.length, sha256.Sum256([]byte(p.shape)), p.peers, p.slotRoles, roles})
	}

	programs, members = nil, map[int32][]int{}
	numbers := map[string]int32{}
	numberOf := func(comm string) int32 {
		if _, known := numbers[comm]; !known {
			numbers[comm] = int32(len(numbers))
		}
		return numbers[comm]
	}
	for _, part := range partition.Gather(teamOf(g), own) {
		for comm, ranks := range part.Members {
			members[numberOf(comm)] = ranks
		}
		for _, p := range part.Programs {
			joined := &program{rank: p.Rank, length: p.Length, shape: string(p.Shape[:]), peers: p.Peers, slotRoles: p.SlotRoles}
			for _, comm := range p.Roles {
				joined.roles = append(joined.roles, numberOf(comm))
			}
			programs = append(programs, joined)
		}
	}
	return programs, members
}
