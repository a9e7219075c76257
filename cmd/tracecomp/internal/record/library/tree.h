// The call tree. Each stack is a frame and the stack of its caller, and rank-N.meta states it once.
#pragma once

#include "stacks.h"

// plant_stack returns a hash of the frames' names, which is the same on every rank and in every run of a program.
// It returns 0 if there are no frames, or if the tree is full.
SHARED uint64_t plant_stack(const struct frame *frames, int depth, bool is_whole);
