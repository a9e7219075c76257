// The call tree. Each stack is a frame and the stack of its caller, and rank-N.meta states it once.
#pragma once

#include "stacks.h"

// A recursion that branches can make a new stack with every call. So their frames are limited, each stack counted from its root.
enum { MOST_FRAMES = 4000000 };

// plant_stack returns a hash of the frames' names, which is the same on every rank and in every run of a program.
// It takes new frames from a room, and returns 0 if that is used up or there are no frames.
SHARED uint64_t plant_stack(const struct frame *frames, int depth, bool is_whole, int *room);
