package trace

import (
	"errors"
	"fmt"
)

// mostFrames limits the frames of all the stacks in a tree, each counted from its root. A small file could otherwise fill the memory.
const mostFrames = 1 << 25

// stackTree holds stacks so that a frame, and the callers that stacks share, are stored once.
// A stack is known by its number, from 1. The stack 0 is empty.
type stackTree struct {
	Frames []Frame `json:"frames,omitempty"`
	// Stacks are each the index of a frame, and the number of the earlier stack that calls it.
	Stacks [][2]int `json:"stacks,omitempty"`

	frameIndex  map[Frame]int
	stackNumber map[[2]int]int
}

// add returns the number of a stack, which is given innermost first.
func (t *stackTree) add(frames []Frame) (stack int) {
	if t.frameIndex == nil {
		t.frameIndex, t.stackNumber = map[Frame]int{}, map[[2]int]int{}
	}
	for i := len(frames) - 1; i >= 0; i-- {
		frame, known := t.frameIndex[frames[i]]
		if !known {
			frame, t.Frames = len(t.Frames), append(t.Frames, frames[i])
			t.frameIndex[frames[i]] = frame
		}
		node := [2]int{frame, stack}
		if stack, known = t.stackNumber[node]; !known {
			t.Stacks = append(t.Stacks, node)
			stack = len(t.Stacks)
			t.stackNumber[node] = stack
		}
	}
	return stack
}

// appendFrames appends those of a stack, innermost first.
func (t *stackTree) appendFrames(frames []Frame, stack int) []Frame {
	for ; stack > 0; stack = t.Stacks[stack-1][1] {
		frames = append(frames, t.Frames[t.Stacks[stack-1][0]])
	}
	return frames
}

// check makes sure that a tree from a file is one, and that it has the stacks that are used.
func (t *stackTree) check(used []int) error {
	depths := make([]int, 1+len(t.Stacks))
	for i, node := range t.Stacks {
		frame, caller := node[0], node[1]
		if frame < 0 || frame >= len(t.Frames) || caller < 0 || caller > i {
			return fmt.Errorf(`stack %d of "stacks" names a frame that is not listed, or a caller that does not come before it`, i+1)
		}
		depths[i+1] = depths[caller] + 1
	}
	frames := 0
	for _, stack := range used {
		if stack < 0 || stack > len(t.Stacks) {
			return errors.New(`a stack is used that "stacks" does not list`)
		}
		frames += depths[stack]
	}
	if frames > mostFrames {
		return fmt.Errorf("the stacks have %d frames in all, and the limit is %d", frames, mostFrames)
	}
	return nil
}
