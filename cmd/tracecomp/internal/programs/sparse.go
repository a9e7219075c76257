package programs

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/mpi"
)

// sparseStrides are how far ahead a rank sends: to the first one, two or three of them.
var sparseStrides = []int{1, 3, 7}

func stridesOf(rank int) []int { return sparseStrides[:1+rank%len(sparseStrides)] }

func sparse(j *job, c *mpi.Comm) error {
	payloadOf := func(source, index int) []float64 {
		payload := make([]float64, j.Count*(1+(source+index)%4)/4)
		stamp(payload, len(sparseStrides)*source+index)
		return payload
	}
	var (
		destinations []int
		payloads     [][]float64
		expected     []mpi.Parcel[float64]
	)
	for source := range c.Size() {
		for index, stride := range stridesOf(source) {
			destination := (source + stride) % c.Size()
			if source == c.Rank() {
				destinations, payloads = append(destinations, destination), append(payloads, payloadOf(source, index))
			}
			if destination == c.Rank() {
				expected = append(expected, mpi.Parcel[float64]{Source: source, Data: payloadOf(source, index)})
			}
		}
	}
	table := mpi.NewSparseTable(c, destinations)
	if j.ShowTable && c.Rank() == 0 {
		j.outcome.Table = table.String()
	}
	return j.repeat(func() error {
		got := mpi.SparseExchange(table, payloads, mpi.SparseOptions{Probe: j.Algorithm == "probe", MaxSends: j.MaxSends})
		if !slices.EqualFunc(got, expected, func(a, b mpi.Parcel[float64]) bool { return a.Source == b.Source && slices.Equal(a.Data, b.Data) }) {
			return fmt.Errorf("wrong result: the %d messages received are not the %d sent", len(got), len(expected))
		}
		return nil
	})
}
