package match

// sharing deals the spare sends out to the patterns whose receives could not be settled. A pattern that finds
// its channels used up may make another move to a channel of its own, so no receive goes without if there is a way.
type sharing struct {
	*inference
	takes   map[portion]int
	takers  [][]*pattern // by channel
	visited map[*pattern]bool
	// budget bounds the channels that are looked at for moves, which keeps the time linear.
	budget int
}

// portion is the sends of one channel that go to one pattern.
type portion struct {
	pattern *pattern
	channel int32
}

// retireAll gives the receives that are still unsettled as many sends as there are, without saying which is whose.
func (in *inference) retireAll() {
	const stepsEach, spareSteps = 16, 1 << 16
	s := &sharing{inference: in, takes: map[portion]int{}, takers: make([][]*pattern, len(in.channels))}
	s.budget = stepsEach*(len(in.sends)+len(in.receives)) + spareSteps
	fed := map[*pattern]int{}
	for _, fullyOpen := range []bool{false, true} {
		for _, p := range in.ordered {
			if p.doubt > 0 && fullyOpen == (p.Source == Any && p.Tag == Any) {
				fed[p] = s.feed(p)
			}
		}
	}
	for i, takers := range s.takers {
		for _, p := range takers {
			in.take(&in.channels[i], Uncertain, s.takes[portion{p, int32(i)}])
		}
	}
	for p, count := range fed {
		in.settleDoubts(p, count)
	}
}

// feed returns how many sends a pattern got.
func (s *sharing) feed(p *pattern) (fed int) {
	for _, channel := range p.channels {
		fed += s.takeSpare(p, channel, p.doubt-fed)
	}
	for more := 1; fed < p.doubt && more > 0; fed += more {
		s.visited = map[*pattern]bool{}
		more = s.obtain(p, p.doubt-fed, 0)
	}
	return fed
}

func (s *sharing) give(p *pattern, channel int32, count int) {
	if _, known := s.takes[portion{p, channel}]; !known {
		s.takers[channel] = append(s.takers[channel], p)
	}
	s.takes[portion{p, channel}] += count
}

func (s *sharing) takeSpare(p *pattern, channel int32, wanted int) int {
	count := min(s.channels[channel].spare, wanted)
	if count <= 0 {
		return 0
	}
	s.channels[channel].spare -= count
	s.give(p, channel, count)
	return count
}

// obtain finds some of the sends that a pattern wants, and returns how many.
func (s *sharing) obtain(p *pattern, wanted, depth int) int {
	const deepest = 1000
	s.visited[p] = true
	for _, channel := range p.channels {
		s.budget--
		if s.budget < 0 || depth > deepest {
			return 0
		}
		if count := s.takeSpare(p, channel, wanted); count > 0 {
			return count
		}
		for _, other := range s.takers[channel] {
			held := s.takes[portion{other, channel}]
			if s.visited[other] || held == 0 {
				continue
			}
			if count := s.obtain(other, min(wanted, held), depth+1); count > 0 {
				s.give(other, channel, -count)
				s.give(p, channel, count)
				return count
			}
		}
	}
	return 0
}
