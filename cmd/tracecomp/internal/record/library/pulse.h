// The job's pulse. Another node cannot see whether the ranks' processes live, and its file system may have no locks.
// So a thread of rank 0 writes the time into the meta file every second.
#pragma once

#include "base.h"

SHARED void start_pulse(void);
SHARED void stop_pulse(void);
