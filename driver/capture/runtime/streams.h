// Streams and events.
#pragma once
#include "driver/capture/runtime/runtime.h"

// The number that a launch on this stream has in the packed file: 0 for the default stream, and for the others their
// place in the order of creation. False if there is no such stream.
bool streams_number(CudaStream stream, uint64_t *number);
