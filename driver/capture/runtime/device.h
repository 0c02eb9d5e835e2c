// The one GPU that the program sees.
#pragma once
#include "driver/capture/runtime/runtime.h"

// The same in all generations.
enum { BLOCK_THREAD_LIMIT = 1024, BLOCK_DEPTH_LIMIT = 64, GRID_HEIGHT_LIMIT = 65535 };
enum { USUAL_SHARED_BYTES = 48 << 10 }; // that a block may have without asking

size_t device_most_shared_bytes(void); // that a block may ask for
size_t device_heap_bytes(void);        // for malloc in device code
