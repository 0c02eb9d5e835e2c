// Goes through a kernel's blocks without timing them, and finds their work and the lines that they use.
// A stream is read once, however many warps share it. After that, a warp costs only its memory instructions.
#pragma once
#include "sim/base/map.h"
#include "sim/engine/extrapolate/work.h"
#include "sim/engine/memory/request.h"
#include "sim/engine/sm/warp.h"
#include <stdatomic.h>

// One instruction's use of a line of global memory.
typedef struct {
  Line line; // counted from the start of its replica
  uint8_t sectors;
  uint8_t action;  // a MemoryAction
  uint8_t amount;  // as in a Request
  bool reaches_l2; // whatever L1 holds
} LineUse;

// It gets a block's uses in batches, warp by warp.
typedef struct {
  void (*take)(void *context, const LineUse *uses, size_t count);
  void *context;
} UseTaker;

typedef struct Walker Walker;

// The arena frees the walker. The plan must outlive it. Once `stop` is set, unless it is NULL, walks are cut short.
// `l1_lines` is a block's share of L1.
Walker *walker_create(Arena *arena, const Plan *plan, uint32_t l1_lines, const atomic_bool *stop);
bool walker_is_stopped(const Walker *walker);
// Walks the block that has this turn among those of one grid.
Work walker_walk(Walker *walker, uint32_t turn, UseTaker taker);
// What all walks so far have counted: of `counters`, only those that depend on accesses and not on caches or time.
void walker_count(const Walker *walker, OpCount *counts, Counters *counters);
