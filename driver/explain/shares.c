#include "driver/explain/shares.h"

#include "sim/base/bits.h"
#include "sim/kernel/access.h"
#include <math.h>
#include <stdlib.h>

const Share stall_shares[STALL_COUNT] = {
#define STALL(name, meaning, ...) {#name, meaning, STALL_##name, 0},
#include "sim/metrics/stalls.def"
#undef STALL
};

const Share unit_shares[UNIT_COUNT] = {
#define UNIT(name, meaning, ...) {#name, meaning, UNIT_##name, 0},
#include "sim/metrics/units.def"
#undef UNIT
};

// A later row for the same stall wins.
static const struct {
  Stall stall;
  Class kind;
  const char *meaning;
} WIDER_MEANINGS[] = {
    {STALL_dependency, CLASS_WGMMA, "a wgmma or another arithmetic result"},
    {STALL_register_bank, CLASS_WGMMA, "registers that a wgmma uses, or one register bank"},
    {STALL_shared, CLASS_MBARRIER_CHECK, "shared memory, an mbarrier's answer or a constant"},
    {STALL_memory, CLASS_FENCE, "a global or local load, or a fence"},
    {STALL_memory, CLASS_BULK_STORE, "a bulk copy, a load or a fence"},
    {STALL_memory, CLASS_BULK_LOAD, "a bulk copy, a load or a fence"},
    {STALL_barrier, CLASS_MBARRIER_CHECK, "other warps at a barrier or an mbarrier"},
    {STALL_memory_queue, CLASS_BULK_STORE, "room at the TMA, in the load/store queue or towards L2"},
    {STALL_memory_queue, CLASS_BULK_LOAD, "room at the TMA, in the load/store queue or towards L2"},
};

const char *shares_stall_meaning(Stall stall, const uint64_t class_instructions[CLASS_COUNT]) {
  const char *meaning = stall_shares[stall].meaning;
  for (size_t i = 0; i < LENGTH(WIDER_MEANINGS); i++)
    if (WIDER_MEANINGS[i].stall == stall && class_instructions[WIDER_MEANINGS[i].kind])
      meaning = WIDER_MEANINGS[i].meaning;
  return meaning;
}

static int largest_first(const void *left, const void *right) {
  const Share *a = left;
  const Share *b = right;
  if (a->share != b->share) return a->share < b->share ? 1 : -1;
  return (int)a->index - (int)b->index;
}

static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

Shares shares_rank(const Result *result) {
  Shares shares = {.issued = ratio((double)result->counters.slots_issued, (double)result->slots)};
  for (size_t i = 0; i < STALL_COUNT; i++) {
    shares.stalls[i] = stall_shares[i];
    shares.stalls[i].meaning = shares_stall_meaning((Stall)i, result->counters.class_instructions);
    shares.stalls[i].share = ratio((double)result->counters.stalls[i], (double)result->slots);
  }
  for (size_t i = 0; i < UNIT_COUNT; i++) {
    shares.units[i] = unit_shares[i];
    shares.units[i].share = ratio(result->unit_work[i], result->unit_capacity[i]);
  }
  qsort(shares.stalls, STALL_COUNT, sizeof(Share), largest_first);
  qsort(shares.units, UNIT_COUNT, sizeof(Share), largest_first);
  return shares;
}

double shares_of_tma(const Outcome *outcome) {
  const Machine *machine = &outcome->point->machine;
  const Counters *counters = &outcome->result.counters;
  double bytes = (double)(counters->tma_read_sectors * SECTOR_BYTES + counters->tma_store_bytes);
  double copies =
      (double)(counters->class_instructions[CLASS_BULK_LOAD] + counters->class_instructions[CLASS_BULK_STORE]);
  double for_lines = bytes / LINE_BYTES * machine->tma_line_interval * machine->clock_mhz / machine->l2_clock_mhz;
  double for_copies = bytes > 0 ? copies * (double)machine->tma_copy_interval : 0;
  return ratio(fmax(for_lines, for_copies), (double)outcome->result.sm_cycles);
}

uint64_t shares_resident_warps(const Outcome *outcome) {
  const Result *result = &outcome->result;
  uint64_t blocks =
      min64(result->occupancy.blocks, divide_up(outcome_longest_blocks(outcome), max32(result->sms_used, 1)));
  return blocks * result->block_warps;
}

bool shares_warp_limit_binds(const Outcome *outcome) {
  uint64_t limit = (uint64_t)outcome->point->machine.warp_limit;
  return limit && (limit < shares_resident_warps(outcome) || outcome->result.counters.stalls[STALL_warp_limit]);
}
