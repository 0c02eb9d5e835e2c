#include "sim/engine/extrapolate/estimate.h"

#include <math.h>

enum { COUNT_WORDS = offsetof(Tally, pipe_work) / sizeof(uint64_t) };

static uint64_t *word_of(const Tally *tally, size_t index) { return (uint64_t *)((char *)tally + index * 8); }
static uint64_t rounded(double count) { return (uint64_t)fmin(fmax(count + 0.5, 0), 0x1p63); }
static void scale(uint64_t *count, double times) { *count = rounded((double)*count * times); }

void estimate_add(Tally *sum, const Tally *part) {
  for (size_t i = 0; i < COUNT_WORDS; i++) *word_of(sum, i) += *word_of(part, i);
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) sum->pipe_work[unit] += part->pipe_work[unit];
}

Tally estimate_between(const Tally *earlier, const Tally *later) {
  Tally between = *later;
  for (size_t i = 0; i < COUNT_WORDS; i++) *word_of(&between, i) -= *word_of(earlier, i);
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) between.pipe_work[unit] -= earlier->pipe_work[unit];
  return between;
}

Tally estimate_times(const Tally *tally, double times) {
  Tally scaled = *tally;
  for (size_t i = 0; i < COUNT_WORDS; i++) scale(word_of(&scaled, i), times);
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) scaled.pipe_work[unit] *= times;
  return scaled;
}

// The shadow of L2 knows by how much their traffic differs.
Tally estimate_from(const Tally *tally, const Work *known, const Work *other, double times) {
  Tally estimate = estimate_times(tally, times);
  Counters *counters = &estimate.counters;
  double ratio = other->of[WORK_INSTRUCTIONS] / known->of[WORK_INSTRUCTIONS];
  double misses = other->of[WORK_MISSES] - ratio * known->of[WORK_MISSES];
  double write_backs = other->of[WORK_WRITE_BACKS] - ratio * known->of[WORK_WRITE_BACKS];
  counters->l2_miss_sectors = rounded((double)counters->l2_miss_sectors + misses);
  counters->dram_read_bytes = rounded((double)counters->dram_read_bytes / SECTOR_BYTES + misses) * SECTOR_BYTES;
  counters->dram_write_bytes = rounded((double)counters->dram_write_bytes / SECTOR_BYTES + write_backs) * SECTOR_BYTES;
  return estimate;
}

void estimate_take_fixed(Tally *tally, const Tally *fixed, uint64_t grids) {
  for (size_t i = 0; i < COUNT_WORDS; i++)
    if (*word_of(fixed, i)) *word_of(tally, i) = grids * *word_of(fixed, i);
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) tally->pipe_work[unit] = (double)grids * fixed->pipe_work[unit];
}

static uint64_t slots_of(const Tally *tally, const IssueConfig *config) {
  return tally->sm_cycles / config->period * config->schedulers;
}

static void stretch(Tally *tally, double times) {
  tally->cycles = (Cycle)ceil((double)tally->cycles * times);
  tally->active_cycles = (Cycle)ceil((double)tally->active_cycles * times);
  tally->sm_cycles = (Cycle)ceil((double)tally->sm_cycles * times);
}

// Cycles in which a scheduler issues nothing and that no stall explains count as STALL_no_warp later.
static void fit_slots(Tally *tally, const IssueConfig *config) {
  Counters *counters = &tally->counters;
  uint64_t slots = slots_of(tally, config);
  uint64_t issued = min64(counters->warp_instructions - min64(tally->coissued, counters->warp_instructions), slots);
  tally->coissued = counters->warp_instructions - issued;
  uint64_t room = (slots - issued) * config->period;
  uint64_t charged = 0;
  for (Stall cause = 0; cause < STALL_COUNT; cause++) charged += counters->stalls[cause];
  for (Stall cause = 0; charged > room && cause < STALL_COUNT; cause++)
    counters->stalls[cause] = (uint64_t)((__uint128_t)counters->stalls[cause] * room / charged);
}

void estimate_reconcile(Tally *tally, const SmConfig *config, const L2 *l2) {
  const Machine *machine = config->machine;
  Counters *counters = &tally->counters;
  counters->l1_miss_sectors = min64(counters->l1_miss_sectors, counters->l1_load_sectors);
  counters->l2_miss_sectors = min64(counters->l2_miss_sectors, counters->l2_read_sectors);
  tally->active_cycles = min64(tally->active_cycles, tally->cycles);
  tally->sm_cycles = min64(tally->sm_cycles, tally->active_cycles * (Cycle)machine->sms);
  double load = totals_highest_load(tally, config, l2);
  if (load > 1) stretch(tally, load);
  fit_slots(tally, &config->issue);
}
