// Finding the job's folder. The first job of a script writes into the output, and the Nth into job-N within it.
//
// The ranks agree on it without a message, which would hang the program if one of them lacked the recorder, and
// without a lock. Each takes the first folder that is free, or that belongs to a job with its key and lacks its rank.
#pragma once

#include "base.h"

// join_job turns folder into the job's, and gives when the job began, as stated by its first rank to get here.
SHARED bool join_job(int64_t *began);
