// Which rank has each simulation, as rank 0 remembers it. All points of a simulation go to that rank, whose memo
// (memo.h) has its result, so no result travels. If this forgets or errs, a simulation is repeated and no row changes.
#pragma once
#include "driver/job/space/space.h"
#include "driver/store/rows/row.h"
#include "driver/store/rows/shard.h"

enum {
  OWNER_NONE = -1,  // no rank has the row's simulation yet
  OWNER_ANYONE = -2 // the row needs none
};

typedef struct {
  const Space *space;
  Shard shard;
  size_t limit; // of simulations, after which it forgets them all
  Arena arena;
  Reducer reducer;
  Map claims;        // by the low half of a key: 1 + the first row in the high half, and the rank in the low
  uint64_t last_key; // of the row that was looked up last
} Owners;

Owners owners_start(const Space *space, Shard shard, int ranks);
void owners_free(Owners *owners);

// A rank that is not lost, or one of the two values above.
int owners_find(Owners *owners, uint64_t row);
// Gives the rank the simulation of the row that was looked up last.
void owners_claim(Owners *owners, uint64_t row, int rank);
// The rows were not run, so the simulations that were claimed with them are free again.
void owners_release(Owners *owners, Range rows);
