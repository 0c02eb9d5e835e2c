#include "sim/engine/extrapolate/work.h"

#include "sim/kernel/kernel.h"
#include <math.h>

// Rare things may differ freely: by so many per instruction, and by so many misses per sector accessed.
static const double RARE_WORK = 0.002, RARE_MISSES = 0.002;

// Blocks may differ so many times more in size than in make-up, since a prediction goes by instructions.
static const double SIZE_LENIENCY = 3;

// The walk knows L1 only roughly, so its misses may always differ by this share of the lines.
static const double L1_TOLERANCE = 0.03;

bool work_is_alike(const Work *a, const Work *b, double tolerance) {
  double instructions = a->of[WORK_INSTRUCTIONS];
  if (instructions <= 0 || b->of[WORK_INSTRUCTIONS] <= 0) return false;
  double times = instructions / b->of[WORK_INSTRUCTIONS];
  for (WorkKind kind = WORK_PIPE_CYCLES; kind <= WORK_WRITES; kind++)
    if (!is_near(a->of[kind], times * b->of[kind], tolerance, RARE_WORK * instructions)) return false;
  double l1_slack = fmax(tolerance, L1_TOLERANCE) * a->of[WORK_LINES] + RARE_WORK * instructions;
  return is_near(a->of[WORK_L1_MISSES], times * b->of[WORK_L1_MISSES], 0, l1_slack) &&
         is_near(a->of[WORK_BLOCKS], times * b->of[WORK_BLOCKS], SIZE_LENIENCY * tolerance, 0);
}

// A miss costs its latency however idle DRAM is. A write-back costs only its share of DRAM's time.
bool work_has_like_traffic(const Machine *machine, const Work *known, double cycles, const Work *other,
                           double tolerance) {
  double times = known->of[WORK_INSTRUCTIONS] / other->of[WORK_INSTRUCTIONS];
  double peak_sectors = cycles * dram_bytes_per_cycle(machine) / SECTOR_BYTES;
  double no_crowd = CROWD_SHARE * cycles;
  return is_near(fmax(known->of[WORK_CROWD], no_crowd), fmax(times * other->of[WORK_CROWD], no_crowd), tolerance, 0) &&
         is_near(known->of[WORK_MISSES], times * other->of[WORK_MISSES], tolerance,
                 RARE_MISSES * known->of[WORK_SECTORS]) &&
         is_near(known->of[WORK_WRITE_BACKS], times * other->of[WORK_WRITE_BACKS], 0, tolerance * peak_sectors);
}
