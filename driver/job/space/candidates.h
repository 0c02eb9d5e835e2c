// Candidates are the points of a job before `where` drops any. They are numbered by workload, arch, row of `points`,
// and then the sweep with its last axis fastest. An axis that a workload lacks is left out of its numbering.
#pragma once
#include "driver/job/space/space.h"

// Fills in the space how its candidates are numbered, and keeps all of them.
bool candidates_count(Space *space, Error *error);
// Sets only the point's workload, arch and row, and gives its number within the sweep.
uint64_t candidates_locate(const Space *space, uint64_t candidate, SpacePoint *point);
void candidates_point(const Space *space, uint64_t candidate, SpacePoint *point);
// Its two steps, for a point that has its workload, arch and row. The axes get their values between them.
void candidates_begin_point(const Space *space, SpacePoint *point);
void candidates_end_point(const Space *space, SpacePoint *point);

// The index of the last entry that is not above `number`.
static inline size_t last_not_above(const uint64_t *sorted, size_t count, uint64_t number) {
  size_t low = 0;
  size_t high = count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(sorted[middle] <= number ? &low : &high) = middle;
  }
  return low;
}
