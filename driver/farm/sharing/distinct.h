// How many distinct simulations the rows of a shard need, found without running any.
#pragma once
#include "driver/job/space/space.h"
#include "driver/store/rows/shard.h"

typedef struct {
  Arena arena;
  Reducer reducer;
  Map rows;           // by the low half of a key, how many of the rows that were looked at have it
  uint64_t looked_at; // rows, in the order of sample_shuffle with seed 0
  double count;       // exact if those are all, and else an estimate
} Distinct;

// Free it also after a failure.
bool distinct_count(const Space *space, Shard shard, Distinct *distinct, Error *error);
void distinct_free(Distinct *distinct);
