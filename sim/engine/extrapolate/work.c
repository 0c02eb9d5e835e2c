#include "sim/engine/extrapolate/work.h"

#include "sim/kernel/kernel.h"

// Rare things may differ freely: by so many per instruction, and by so many misses per sector accessed.
static const double RARE_WORK = 0.002, RARE_MISSES = 0.002;

// Blocks may differ so many times more in size than in make-up, since a prediction goes by instructions.
static const double SIZE_LENIENCY = 3;

bool work_is_alike(const Work *a, const Work *b, double tolerance) {
  double instructions = a->of[WORK_INSTRUCTIONS];
  if (instructions <= 0 || b->of[WORK_INSTRUCTIONS] <= 0) return false;
  double times = instructions / b->of[WORK_INSTRUCTIONS];
  for (WorkKind kind = WORK_PIPE_CYCLES; kind <= WORK_WRITES; kind++)
    if (!is_near(a->of[kind], times * b->of[kind], tolerance, RARE_WORK * instructions)) return false;
  return is_near(a->of[WORK_BLOCKS], times * b->of[WORK_BLOCKS], SIZE_LENIENCY * tolerance, 0);
}

// A miss costs its latency however idle DRAM is. A write-back costs only its share of DRAM's time.
bool work_has_like_traffic(const Machine *machine, const Work *known, double cycles, const Work *other,
                           double tolerance) {
  double times = known->of[WORK_INSTRUCTIONS] / other->of[WORK_INSTRUCTIONS];
  double peak_sectors = cycles * dram_bytes_per_cycle(machine) / SECTOR_BYTES;
  return is_near(known->of[WORK_MISSES], times * other->of[WORK_MISSES], tolerance,
                 RARE_MISSES * known->of[WORK_SECTORS]) &&
         is_near(known->of[WORK_WRITE_BACKS], times * other->of[WORK_WRITE_BACKS], 0, tolerance * peak_sectors);
}
