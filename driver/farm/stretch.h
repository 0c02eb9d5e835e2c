// Neighbouring rows mostly have one workload, so a job of any size is sorted by workload in few steps.
#pragma once
#include "driver/job/space/space.h"
#include "driver/store/rows/row.h"
#include "driver/store/rows/shard.h"

typedef struct {
  Range rows;
  uint32_t workload;
} Stretch;

// Takes the first rows of `left`, which has some, as far as they are known to have one workload.
Stretch stretch_take(const Space *space, Shard shard, Range *left);
