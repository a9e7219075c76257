package outline

import (
	"iter"
	"slices"
)

const (
	// mostJobs bounds the jobs that are told apart. Further ones join the nearest.
	mostJobs = 8
	// leastOverlap is the share of the shorter of two sequences that the other must also have, if they do one job.
	leastOverlap = 0.2
)

// job is a kind of work that some sequences do.
type job struct {
	// counts is the most that each symbol occurs in one of them, and length the most that all do.
	counts []int32
	length int
}

// assignJobs gives sequences different jobs if they spend their calls on different places.
// The centre of a star has its own, even though it sends and receives as the others do.
func (c *calls) assignJobs(r *reading, centre int) (jobOf []int) {
	jobOf = make([]int, len(r.sequences))
	if len(r.sequences) < 2 {
		return jobOf
	}
	var jobs []job
	counts := make([]int32, len(r.symbols))
	for k, s := range r.sequences {
		if c.threads[r.examples[k]].rank.Number() == centre && s.Ranks == 1 {
			jobOf[k] = mostJobs
			continue
		}
		used := countSymbols(counts, s.Runs)
		nearest, overlap := nearestJob(jobs, counts, used, s.Length)
		if overlap < leastOverlap && len(jobs) < mostJobs {
			nearest = len(jobs)
			jobs = append(jobs, job{counts: make([]int32, len(r.symbols))})
		}
		jobOf[k] = nearest
		j := &jobs[nearest]
		j.length = max(j.length, s.Length)
		for _, symbol := range used {
			j.counts[symbol] = max(j.counts[symbol], counts[symbol])
			counts[symbol] = 0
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
		for symbol := range s.Runs {
			if symbols[symbol] == 0 {
				symbols[symbol] = symbol + 1
				if used[symbol] && r.symbols[symbol].function.PointToPoint() {
					r.copies = append(r.copies, symbol)
					symbols[symbol] = int32(len(r.symbols) + len(r.copies))
				}
				used[symbol] = true
			}
		}
		r.sequences[k].Runs = func(yield func(int32, int) bool) {
			s.Runs(func(symbol int32, count int) bool { return yield(symbols[symbol]-1, count) })
		}
	}
}

// countSymbols also returns the symbols that occur.
func countSymbols(counts []int32, runs iter.Seq2[int32, int]) (used []int32) {
	for symbol := range runs {
		if counts[symbol] == 0 {
			used = append(used, symbol)
		}
		counts[symbol]++
	}
	return used
}

func nearestJob(jobs []job, counts, used []int32, length int) (nearest int, most float64) {
	for i, j := range jobs {
		common := 0
		for _, symbol := range used {
			common += int(min(counts[symbol], j.counts[symbol]))
		}
		if overlap := float64(common) / float64(max(1, min(length, j.length))); overlap > most {
			nearest, most = i, overlap
		}
	}
	return nearest, most
}
