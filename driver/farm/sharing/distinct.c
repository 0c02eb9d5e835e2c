// Rows are looked at in a random order, until there are none left or it has taken too long. The simulations that were
// not met are then estimated from how many were met once and twice, as Chao and Lin do for a sample without
// replacement (Biometrics 68, 2012). Where some simulations have far more points than others, that comes out low.
#include "driver/farm/sharing/distinct.h"

#include "driver/job/space/sample.h"
#include "driver/process/clock.h"

enum { SIMULATION_LIMIT = (1 << 19) - 1, ROWS_PER_CLOCK_READING = 16 };
static const double BUDGET_SECONDS = 1.5;

typedef struct {
  double once;
  double twice;
} Meetings;

static void meet(Distinct *distinct, uint64_t key, Meetings *met) {
  uint64_t times = ++*map_slot(&distinct->arena, &distinct->rows, key);
  met->once += (times == 1) - (times == 2);
  met->twice += (times == 2) - (times == 3);
}

static double estimate_unmet(Meetings met, uint64_t looked_at, uint64_t rows) {
  if (looked_at == rows || met.once == 0) return 0;
  return met.once * met.once / (2 * met.twice + met.once * (double)looked_at / (double)(rows - looked_at));
}

bool distinct_count(const Space *space, Shard shard, Distinct *distinct, Error *error) {
  *distinct = (Distinct){.arena = arena_scratch(space->job->arena)};
  uint64_t rows = shard_rows(shard);
  double until = clock_cpu_seconds() + BUDGET_SECONDS;
  Meetings met = {0};
  while (distinct->looked_at < rows && distinct->rows.count < SIMULATION_LIMIT &&
         (distinct->looked_at % ROWS_PER_CLOCK_READING || clock_cpu_seconds() < until)) {
    Reduction reduction;
    uint64_t number = shard_point(shard, sample_shuffle(distinct->looked_at++, rows, 0));
    if (!space_reduce(space, number, &distinct->reducer, &reduction, error)) return false;
    if (reduction.runs) meet(distinct, reduction.key.low, &met);
  }
  distinct->count = (double)distinct->rows.count + estimate_unmet(met, distinct->looked_at, rows);
  return true;
}

void distinct_free(Distinct *distinct) {
  arena_free(&distinct->arena);
  reducer_free(&distinct->reducer);
}
