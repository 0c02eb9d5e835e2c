// Skips waves of a long grid. The launch pauses after each wave to read the tally. When two stretches in a row have run
// at the same pace, the blocks ahead are skipped for as long as the survey finds their work alike, and count at that
// pace. L2 gets what they would have left in it, and the simulation goes on with the first blocks that differ.
#pragma once
#include "sim/engine/extrapolate/survey.h"
#include "sim/engine/gpu/gpu.h"

// A grid is long if it has so many waves, or at least a few and so many instructions. Others are simulated whole.
enum { LONG_GRID_WAVES = 16, LEAST_GRID_WAVES = 3, LONG_GRID_INSTRUCTIONS = 10000000 };

static inline bool waves_are_many(const Machine *machine, const Sketch *sketch, uint64_t wave) {
  bool is_heavy = sketch->work.of[WORK_INSTRUCTIONS] * (double)machine->grid_scale >= LONG_GRID_INSTRUCTIONS;
  return launch_blocks(machine, &sketch->kernel) >= (is_heavy ? LEAST_GRID_WAVES : LONG_GRID_WAVES) * wave;
}

enum { READING_LIMIT = 129 };

typedef struct {
  Tally tally;
  Cycle backlog;  // until L2's busiest slice has done what it has been asked
  uint32_t block; // the next to be dealt
} Reading;

typedef struct {
  Gpu *gpu;
  const Survey *survey;
  uint32_t least_waves; // in a stretch
  uint32_t wave;        // its blocks
  uint32_t step;        // the blocks from one reading to the next
  uint32_t first_run;   // the first block that has been dealt since the last skip
  double longest;       // of the blocks dealt before that
  Tally skipped;        // what the skipped blocks would have counted
  size_t reading_count; // since the start or the last skip
  Reading readings[READING_LIMIT];
} Waves;

// Watches the GPU's next launch, which is the survey's last. `wave` is the most blocks that the GPU holds.
void waves_watch(Waves *waves, Gpu *gpu, const Survey *survey, uint32_t wave, uint32_t least_waves);
