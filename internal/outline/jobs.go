package outline

import "github.com/tracecomp/tracecomp/internal/structure"

const (
	// mostJobs bounds the jobs that are told apart. Further ones join the nearest.
	mostJobs = 8
	// leastOverlap is the share of its calls that a sequence must have in common with another of its job.
	leastOverlap = 0.2
)

// assignJobs gives sequences different jobs if they spend their calls on different places.
// The centre of a star has its own, even though it sends and receives as the others do.
func (c *calls) assignJobs(r *reading, centre int) {
	var jobs [][]float32 // the largest share of each symbol in the job's sequences
	shares := make([]float32, len(r.symbols))
	for k := range r.sequences {
		s := &r.sequences[k]
		if c.threads[r.example[k]].rank.Number() == centre && s.Ranks == 1 {
			s.Job = mostJobs
			continue
		}
		used := addShares(shares, s)
		job, overlap := nearestJob(jobs, shares, used)
		if overlap < leastOverlap && len(jobs) < mostJobs {
			job = len(jobs)
			jobs = append(jobs, make([]float32, len(r.symbols)))
		}
		s.Job = job
		for _, symbol := range used {
			jobs[job][symbol] = max(jobs[job][symbol], shares[symbol])
			shares[symbol] = 0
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
