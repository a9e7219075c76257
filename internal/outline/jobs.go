package outline

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/structure"
)

const (
	// mostJobs bounds the jobs that are told apart. Further ones join the nearest.
	mostJobs = 8
	// leastOverlap is the share of its calls that a sequence must have in common with another of its job.
	leastOverlap = 0.2
)

// assignJobs gives sequences different jobs if they spend their calls on different places.
// The centre of a star has its own, even though it sends and receives as the others do.
func (c *calls) assignJobs(r *reading, centre int) (jobOf []int) {
	jobOf = make([]int, len(r.sequences))
	var jobs [][]float32 // the largest share of each symbol in the job's sequences
	shares := make([]float32, len(r.symbols))
	for k := range r.sequences {
		s := &r.sequences[k]
		if c.threads[r.example[k]].rank.Number() == centre && s.Ranks == 1 {
			jobOf[k] = mostJobs
			continue
		}
		used := addShares(shares, s)
		job, overlap := nearestJob(jobs, shares, used)
		if overlap < leastOverlap && len(jobs) < mostJobs {
			job = len(jobs)
			jobs = append(jobs, make([]float32, len(r.symbols)))
		}
		jobOf[k] = job
		for _, symbol := range used {
			jobs[job][symbol] = max(jobs[job][symbol], shares[symbol])
			shares[symbol] = 0
		}
	}
	return jobOf
}

// separateJobs gives each job its own copy of the symbols for messages, so that
// a master and its workers read as two parts even if they call the same library.
// Collectives stay shared, since the jobs meet there.
func (r *reading) separateJobs(jobOf []int) {
	if len(jobOf) == 0 || slices.Min(jobOf) == slices.Max(jobOf) {
		return
	}
	// own holds each job's symbol for each of the alphabet, plus one. The first job to use it keeps the original.
	own, used := map[int][]int32{}, make([]bool, len(r.symbols))
	for k, s := range r.sequences {
		if own[jobOf[k]] == nil {
			own[jobOf[k]] = make([]int32, len(r.symbols))
		}
		symbols := own[jobOf[k]]
		for i, symbol := range s.Symbols {
			if symbols[symbol] == 0 {
				symbols[symbol] = symbol + 1
				if used[symbol] && r.symbols[symbol].function.PointToPoint() {
					r.copies = append(r.copies, symbol)
					symbols[symbol] = int32(len(r.symbols) + len(r.copies))
				}
				used[symbol] = true
			}
			s.Symbols[i] = symbols[symbol] - 1
		}
	}
}

// addShares notes each symbol's share of a sequence, and returns the symbols that have one.
func addShares(shares []float32, s *structure.Sequence) (used []int32) {
	for _, symbol := range s.Symbols {
		if shares[symbol] == 0 {
			used = append(used, symbol)
		}
		shares[symbol] += 1 / float32(len(s.Symbols))
	}
	return used
}

func nearestJob(jobs [][]float32, shares []float32, used []int32) (nearest int, most float32) {
	for job, theirs := range jobs {
		var overlap float32
		for _, symbol := range used {
			overlap += min(shares[symbol], theirs[symbol])
		}
		if overlap > most {
			nearest, most = job, overlap
		}
	}
	return nearest, most
}
