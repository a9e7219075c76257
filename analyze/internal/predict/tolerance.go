package predict

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// slowdown is the share by which the tolerated latency makes a run longer.
const slowdown = 0.05

// point is how much longer a run takes with some added latency. Both are in nanoseconds.
type point struct{ added, longer float64 }

// PlayWithTolerance is Play. It also returns the latency that, added in the second trial, makes that 5% longer, or nil if none does.
//
// The time is a convex function of the latency. So a few further trials in the same sweep mostly settle that,
// and otherwise they say where to look in another.
func (r *Run) PlayWithTolerance(ctx context.Context, trials []Trial) (first Outcome, _ *time.Duration, _ error) {
	const mostSweeps = 5
	baseline, wanted, points := trials[0], trials[1], []point{{}}
	guess, factors := r.guessTolerance(wanted), []float64{0.3, 1, 3}
	for sweep := range mostSweeps {
		asked := len(trials)
		for _, factor := range factors {
			slower := Trial{Machine: wanted.Machine, Network: wanted.Network}
			slower.Network.Latency += time.Duration(min(max(guess*factor, 1), float64(time.Hour)))
			trials = append(trials, slower)
		}
		outcome, err := r.Play(ctx, trials)
		if err != nil {
			return Outcome{}, nil, err
		}
		if sweep == 0 {
			first = outcome
		}
		for i := asked; i < len(trials); i++ {
			points = append(points, point{float64(trials[i].Network.Latency - wanted.Network.Latency), float64(outcome.Walls[i] - first.Walls[1])})
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.added, b.added) })
		points = slices.Compact(points)
		var isSettled bool
		if guess, isSettled = estimate(points, slowdown*float64(first.Walls[1])); isSettled || outcome.Messages == 0 {
			break
		}
		trials, factors = []Trial{{Machine: baseline.Machine, Network: baseline.Network}}, []float64{0.5, 1, 1.2, 1.6, 3}
	}
	if first.Messages == 0 || guess > float64(time.Hour) {
		return first, nil, nil
	}
	return first, new(time.Duration(guess)), nil
}

// guessTolerance supposes that each thread feels one latency in every third call, and takes the one that is then slowest.
func (r *Run) guessTolerance(t Trial) float64 {
	const callsPerLatency = 3
	work := make([]float64, len(r.Threads))
	for _, tally := range r.Tallies {
		work[tally.Thread] += t.Compute*float64(tally.Work) + float64(tally.Calls)*float64(t.Network.Overhead)
		if t.Network.Bandwidth > 0 {
			work[tally.Thread] += float64(tally.Bytes) / 2 * 1e9 / t.Network.Bandwidth // half of them are received
		}
	}
	wall, latencies := 0.0, 1.0
	for i, thread := range r.Threads {
		own := float64(thread.End-thread.First) / callsPerLatency
		wall, latencies = max(wall, work[i]+own*float64(t.Network.Latency)), max(latencies, own)
	}
	return slowdown * wall / latencies
}

// estimate returns where a convex function through some points reaches a goal, and whether that is right to a twentieth of the goal.
func estimate(points []point, goal float64) (added float64, isSettled bool) {
	const accuracy, leap = 0.95, 100
	last := len(points) - 1
	above := slices.IndexFunc(points[1:], func(p point) bool { return p.longer >= goal }) + 1
	if above == 0 {
		if points[last].longer <= points[last-1].longer {
			return leap * points[last].added, points[last].added >= float64(time.Hour)
		}
		return line{points[last-1], points[last]}.reaches(goal), false
	}
	// The function lies below this chord, and above the extensions of those beside it.
	added, least := line{points[above-1], points[above]}.reaches(goal), points[above-1].longer
	if above > 1 {
		least = max(least, line{points[above-2], points[above-1]}.at(added))
	}
	if above < last {
		least = max(least, line{points[above], points[above+1]}.at(added))
	}
	return added, least >= accuracy*goal || points[above].added-points[above-1].added <= 1
}

type line struct{ a, b point }

func (l line) slope() float64 { return (l.b.longer - l.a.longer) / (l.b.added - l.a.added) }

func (l line) at(added float64) float64 { return l.a.longer + (added-l.a.added)*l.slope() }

func (l line) reaches(longer float64) float64 {
	if longer <= l.a.longer {
		return l.a.added
	}
	return l.a.added + (longer-l.a.longer)/l.slope()
}
