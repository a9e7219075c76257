// Probes. A matched probe takes its message, and so is the post that MPI_Mrecv or a wait completes.
#pragma once

#include "call.h"

SHARED int record_probe(struct call *c);

// record_matched_receive is for MPI_Mrecv, and for MPI_Imrecv, which turns the message into a request.
SHARED int record_matched_receive(struct call *c);
