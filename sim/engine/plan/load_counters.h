// From Maxwell on, a warp does not track its loads register by register. The compiler gives each load one of a few
// counters, and the first instruction to need a result waits until all loads on that counter are back. A trace does
// not record the choice, so it is made again here, as the compiler's listings show it: loads that are needed soonest
// get counters of their own, and the rest share the counter that is awaited last.
#pragma once
#include "sim/base/arena.h"
#include "sim/kernel/kernel.h"

enum { LOAD_COUNTER_LIMIT = 16 };

// Lists, for each instruction, the loads that it waits for although it does not use their results. Both arrays are
// indexed by instruction, and hold 1 + the index of a load, or 0 at the end of a list.
typedef struct {
  uint32_t *first; // NULL if all lists are empty
  uint32_t *next;  // in the list that this load is in
} SharedWaits;

// With 0 counters, each register is tracked singly.
SharedWaits load_counters_assign(Arena *arena, const Kernel *kernel, uint32_t counters);
