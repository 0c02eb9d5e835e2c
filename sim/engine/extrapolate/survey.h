// A survey says, before a launch runs, what work each stretch of its blocks holds. It plays the launch through a
// shadow of L2, which has seen all launches before it. So it foresees a cache that fills, and data that are still
// there.
#pragma once
#include "sim/engine/extrapolate/sketch.h"

typedef struct {
  Work before;    // of all blocks before it. Its `longest` is only of those since the station before
  uint32_t block; // its place among the blocks of all replicas
} Station;

typedef struct {
  Arena *arena;
  const Machine *machine;
  L2 shadow;
  Bulk memory;
  bool is_last; // no launch follows the next one to be surveyed, so it matters little what that leaves in L2

  // The last launch
  Sketch *sketch;
  uint32_t blocks;
  VECTOR(Station) stations;
  VECTOR(Work) traffic; // of each segment, when it was last played
} Survey;

void survey_open(Survey *survey, Arena *arena, const Machine *machine);
// Surveys the first `blocks` of a launch, in steps that are small against a wave.
void survey_launch(Survey *survey, const Program *program, const Kernel *kernel, Sketch *sketch, uint32_t blocks,
                   uint32_t wave);
// The work of the blocks from `first` to before `end`.
Work survey_work(const Survey *survey, uint32_t first, uint32_t end);

// So many new lines leave nothing in L2 of what was there before.
static inline double survey_turnover(const Survey *survey) {
  return 1.5 * survey->shadow.halves * survey->shadow.set_count * survey->shadow.tags.ways;
}
// Of the blocks from `first` to before `end`, the last from which on they bring in so many lines; or else `first`.
uint32_t survey_last_turnover(const Survey *survey, uint32_t first, uint32_t end);

// Leaves in an L2 what these blocks of a launch would.
void survey_warm(const Survey *survey, Sketch *sketch, uint32_t first, uint32_t end, L2 *l2);
// Leaves in an L2 what the host copies before a launch.
void survey_warm_copies(const Survey *survey, const Program *program, const Kernel *kernel, L2 *l2);
