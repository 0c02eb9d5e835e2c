// Runs independent tasks on the cores that the process may use.
#pragma once
#include "sim/base/arena.h"

enum { PARALLEL_THREAD_LIMIT = 16 };

// Calls `work` for each of `count` items of `size` bytes, with an arena that lasts for that call. If one fails, the
// error is that of one such item, and the items that have not begun are left alone.
bool parallel_for_each(void *items, size_t count, size_t size, GuardedWork *work, Error *error);
// The same on so many threads.
bool parallel_for_each_on(size_t threads, void *items, size_t count, size_t size, GuardedWork *work, Error *error);
