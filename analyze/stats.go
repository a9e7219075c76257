package analyze

import (
	"encoding/json"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/saturate"
)

// Stats is what a run did. Times are zero if the trace has none, and are nanoseconds in JSON.
type Stats struct {
	Ranks int `json:"ranks"`
	// Calls counts the calls of each function. A graph file has only its vertices to count.
	Calls map[string]int `json:"calls"`
	// Messages and MessageBytes count the sends, other than to MPI_PROC_NULL.
	Messages     int   `json:"messages"`
	MessageBytes int64 `json:"message_bytes"`
	// Pairs is the traffic between ranks, ordered by source and destination.
	Pairs []Pair `json:"pairs"`

	UnmatchedSends    int `json:"unmatched_sends"`
	UnmatchedReceives int `json:"unmatched_receives"`
	Events            int `json:"events"`
	Vertices          int `json:"vertices"`
	CondensedNodes    int `json:"condensed_nodes"`
	FoldedNodes       int `json:"folded_nodes"`
	Lanes             int `json:"lanes"`
	OutlineSteps      int `json:"outline_steps"`
	// Topology is inferred from the traffic.
	Topology compress.Topology `json:"topology"`
	// Functions are ordered by time and then calls, the most first.
	Functions []FunctionStats `json:"functions"`
	// Collectives splits their functions by the size of the communicator. A graph file has none.
	Collectives []CollectiveStats `json:"collectives"`
	// PerRank has the ranks with events, in order.
	PerRank []RankStats `json:"per_rank"`
	Timing

	// OneSidedPairs counts one-sided calls from their origin to their target, whichever way the data moves.
	OneSidedPairs []Pair `json:"one_sided_pairs"`
	// NeighborPairs counts the blocks that neighbourhood collectives send.
	NeighborPairs []Pair `json:"neighbor_pairs"`
	// AlltoallvPairs counts the blocks that every form of MPI_Alltoallv and MPI_Alltoallw sends to other ranks, unless they are empty.
	AlltoallvPairs []Pair    `json:"alltoallv_pairs"`
	FileBytes      FileBytes `json:"file_bytes"`
	// Remarks are sentences on traffic that the trace does not show.
	Remarks []string `json:"remarks,omitempty"`
}

// Pair is the traffic from one rank to another. In JSON it is an array of its four fields.
type Pair struct {
	Source, Dest, Messages int
	Bytes                  int64
}

// MarshalJSON returns [source, dest, messages, bytes].
func (p Pair) MarshalJSON() ([]byte, error) {
	return json.Marshal([4]int64{int64(p.Source), int64(p.Dest), int64(p.Messages), p.Bytes})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Pair) UnmarshalJSON(data []byte) error {
	var fields [4]int64
	err := json.Unmarshal(data, &fields)
	*p = Pair{int(fields[0]), int(fields[1]), int(fields[2]), fields[3]}
	return err
}

// FunctionStats is the totals of one function over all ranks.
type FunctionStats struct {
	Function string `json:"function"`
	Calls    int    `json:"calls"`
	// Bytes is what the calls sent, received, gave to collectives, or moved to or from a window or file.
	Bytes int64         `json:"bytes"`
	Time  time.Duration `json:"time_ns"`
	// SentBytes and ReceivedBytes are the parts of Bytes that are messages.
	SentBytes     int64 `json:"sent_bytes"`
	ReceivedBytes int64 `json:"received_bytes"`
}

func (f *FunctionStats) add(other *FunctionStats) {
	f.Calls += other.Calls
	f.Time += other.Time
	f.Bytes = saturate.Add(f.Bytes, other.Bytes)
	f.SentBytes = saturate.Add(f.SentBytes, other.SentBytes)
	f.ReceivedBytes = saturate.Add(f.ReceivedBytes, other.ReceivedBytes)
}

// RankStats is the totals of one rank.
type RankStats struct {
	Rank      int   `json:"rank"`
	Calls     int   `json:"calls"`
	SentBytes int64 `json:"sent_bytes"`
	// Time is spent in calls other than MPI_Init and MPI_Finalize.
	Time        time.Duration `json:"time_ns"`
	LateSenders time.Duration `json:"late_sender_ns"`
}

// Total returns the sums over all functions.
func (s *Stats) Total() (total FunctionStats) {
	for _, f := range s.Functions {
		total.add(&f)
	}
	return total
}
