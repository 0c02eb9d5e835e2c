// What device code asks of the runtime: printf, assert, malloc and free.
#pragma once
#include "driver/capture/runtime/runtime.h"

// For Device.call.
bool host_calls_serve(void *context, HostCall call, const Caller *caller, uint64_t *result, Error *error);
// Frees the heap.
void host_calls_reset(void);
