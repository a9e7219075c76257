package causal

import (
	"slices"
)

// Directory finds the calls that a Wait names.
type Directory interface {
	// ThreadOf returns the scheduler's thread that makes a call.
	ThreadOf(Call) int
	// Member returns the call of the member at a place of a group.
	Member(group, place int) Call
}

// Scheduler says which thread can go on. Its user advances that thread until it ends or must wait.
//
// A thread goes through ascending positions, and a wait is for another thread to pass a position.
// So the scheduler keeps a position for each thread and the waits that are open, and nothing of the past.
//
// A collective that is waited for gets a helper thread, which passes its members' places as they
// enter. A barrier of n ranks then costs n waits for members and n for the helper, instead of n².
type Scheduler struct {
	directory Directory
	threads   []thread // the user's, and then the helpers
	users     int
	ready     []int
	yielded   []int
	lowest    int // no thread below this waits

	helperOf map[int]int // by group
	spare    []int       // helpers that are not in use
}

type thread struct {
	passed  int // it has passed every position below this
	waiters waiters

	waiting bool
	// While it waits, this is for which thread to pass which position.
	awaited, position int

	// A helper has a group, the number of members that are waited for, and the waits that are still to end.
	group, wanted, unserved int
}

// NewScheduler returns a scheduler whose threads, numbered from 0, are all ready. Only Await needs the directory.
func NewScheduler(threads int, directory Directory) *Scheduler {
	s := &Scheduler{directory: directory, threads: make([]thread, threads), users: threads, helperOf: map[int]int{}}
	for t := threads - 1; t >= 0; t-- {
		s.ready = append(s.ready, t)
	}
	return s
}

// Next returns a thread that can go on. It reports false when all have ended or wait.
func (s *Scheduler) Next() (int, bool) {
	for len(s.ready)+len(s.yielded) > 0 {
		if len(s.ready) == 0 {
			slices.Reverse(s.yielded)
			s.ready, s.yielded = s.yielded, s.ready
		}
		t := s.ready[len(s.ready)-1]
		s.ready = s.ready[:len(s.ready)-1]
		if t < s.users {
			return t, true
		}
		s.advanceHelper(t)
	}
	return 0, false
}

// Turn is how many positions a thread should pass before it yields. Threads that stay level use the same pages.
const Turn = 1 << 10

// Yield puts a thread that could go on behind all others that can.
func (s *Scheduler) Yield(t int) { s.yielded = append(s.yielded, t) }

// Pass says that a thread has passed every position below end.
func (s *Scheduler) Pass(t, end int) {
	passer := &s.threads[t]
	passer.passed = end
	if len(passer.waiters) > 0 && passer.waiters[0].position < end {
		s.wake(t)
	}
}

func (s *Scheduler) wake(t int) {
	passer := &s.threads[t]
	for len(passer.waiters) > 0 && passer.waiters[0].position < passer.passed {
		w := passer.waiters.pop()
		// A thread that was resumed by force has left its entry behind.
		if sleeper := &s.threads[w.thread]; sleeper.waiting && sleeper.awaited == t && sleeper.position == w.position {
			s.Resume(w.thread)
		}
	}
}

// AwaitPosition reports whether thread t must wait for another to pass a position. Next returns t again once that is so.
func (s *Scheduler) AwaitPosition(t, other, position int) bool {
	if s.threads[other].passed > position {
		return false
	}
	sleeper := &s.threads[t]
	sleeper.waiting, sleeper.awaited, sleeper.position = true, other, position
	s.threads[other].waiters.push(waiter{t, position})
	return true
}

// Await reports whether thread t must wait for some calls, whose positions are their events.
// Next returns t again when it should ask anew.
func (s *Scheduler) Await(t int, w Wait) bool {
	switch {
	case w.Calls == 0:
		return false
	case !w.Shared():
		return s.AwaitPosition(t, s.directory.ThreadOf(w.Call), w.Call.Event)
	}
	group, members := w.Group, int(w.Calls)
	h := s.helper(group, int(w.Waiters))
	if helper := &s.threads[h]; members > helper.wanted {
		helper.wanted = members
		s.advanceHelper(h)
	}
	if s.AwaitPosition(t, h, members-1) {
		return true
	}
	helper := &s.threads[h]
	helper.unserved--
	// Members that wait at different levels count different waiters, so some may outlast the count.
	if helper.unserved <= 0 && helper.passed >= helper.wanted {
		delete(s.helperOf, group)
		s.spare = append(s.spare, h)
	}
	return false
}

func (s *Scheduler) helper(group, waiters int) int {
	h, known := s.helperOf[group]
	if known {
		return h
	}
	if len(s.spare) > 0 {
		h = s.spare[len(s.spare)-1]
		s.spare = s.spare[:len(s.spare)-1]
	} else {
		h = len(s.threads)
		s.threads = append(s.threads, thread{})
	}
	s.threads[h] = thread{group: group, unserved: waiters, waiters: s.threads[h].waiters[:0]}
	s.helperOf[group] = h
	return h
}

func (s *Scheduler) advanceHelper(h int) {
	for helper := &s.threads[h]; !helper.waiting && helper.passed < helper.wanted; {
		if !s.Await(h, For(s.directory.Member(helper.group, helper.passed))) {
			s.Pass(h, helper.passed+1)
		}
	}
}

// Resume ends a thread's wait, whether or not it was met. It does nothing to a thread that does not wait.
func (s *Scheduler) Resume(t int) {
	if s.threads[t].waiting {
		s.threads[t].waiting = false
		s.ready = append(s.ready, t)
	}
}

// LowestWaiting returns the lowest thread that waits, if any does. Call it when Next has reported false.
func (s *Scheduler) LowestWaiting() (int, bool) {
	for s.lowest < s.users && !s.threads[s.lowest].waiting {
		s.lowest++
	}
	return s.lowest, s.lowest < s.users
}

// Cycle follows the waits from thread t, and returns the threads that wait for each other, each for the next.
// Call it when Next has reported false, no thread is suspended, and all that have ended have passed every position.
func (s *Scheduler) Cycle(t int) []int {
	var path []int
	placeOf := map[int]int{}
	for {
		if place, seen := placeOf[t]; seen {
			return path[place:]
		}
		placeOf[t] = len(path)
		path = append(path, t)
		t = s.threads[t].awaited
		if t >= s.users {
			t = s.threads[t].awaited
		}
	}
}

type waiter struct{ thread, position int }

// waiters is a heap with the lowest position on top. A replay uses it for most messages, so it makes no call through an interface.
type waiters []waiter

func (w *waiters) push(added waiter) {
	heap, i := append(*w, added), len(*w)
	for ; i > 0 && heap[(i-1)/2].position > added.position; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *w = added, heap
}

func (w *waiters) pop() waiter {
	heap := *w
	top, last, i := heap[0], heap[len(heap)-1], 0
	for child := 1; child < len(heap)-1; i, child = child, 2*child+1 {
		if child+1 < len(heap)-1 && heap[child+1].position < heap[child].position {
			child++
		}
		if heap[child].position >= last.position {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], *w = last, heap[:len(heap)-1]
	return top
}
