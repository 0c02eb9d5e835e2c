// The simulations that one rank has run, by their keys. When they fill its memory, it forgets them all, which costs
// time and changes no row. Its user does the locking.
#pragma once
#include "driver/store/rows/bytes.h"
#include "sim/api/outcome.h"
#include "sim/api/reduction.h"

// Start from memo_start.
typedef struct {
  size_t threads; // with which its limits grow
  Arena arena;
  Map places; // by the low half of a key, 1 + where its record starts
  Bytes records;
  _Atomic uint64_t unreported; // simulations that rank 0 has not heard of
} Memo;

void memo_start(Memo *memo, uint32_t threads);
void memo_free(Memo *memo);

// Completes an outcome that has been built, if the key is known.
bool memo_recall(const Memo *memo, SimulationKey key, Outcome *outcome);
void memo_store(Memo *memo, SimulationKey key, const Outcome *outcome);
