// The wait and test families.
#pragma once

#include "call.h"

SHARED int record_completion(struct call *c);
