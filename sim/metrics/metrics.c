// A metric is one row of the table at the end, and the function that the row names.
#include "sim/metrics/metrics.h"

#include "sim/base/bits.h"
#include "sim/machine/area.h"
#include "sim/metrics/bottleneck.h"
#include "sim/metrics/energy.h"
#include <string.h>

static const char *const status_words[] = {"ok", "infeasible", "failed", NULL};
static const char *const reason_words[] = {"none",   "threads",    "registers", "shared",  "range",
                                           "kernel", "max_cycles", "deadlock",  "cluster", NULL};

static Value integer(uint64_t number) { return (Value){VALUE_INTEGER, .integer = (int64_t)number}; }
static Value real(double number) { return (Value){VALUE_REAL, .real = number}; }
static Value word(const char *text) { return (Value){VALUE_WORD, .word = text}; }
static Value ratio(double part, double whole) { return whole > 0 ? real(part / whole) : (Value){VALUE_MISSING, {0}}; }

static double microseconds(const Machine *m, const Result *r) { return (double)r->cycles / m->clock_mhz; }
static double warp_slots(const Machine *m) { return (double)m->threads_per_sm / WARP_LANES; }

#define READER(name, value)                                                                                            \
  static Value read_##name(const Machine *m, const Result *r, uint32_t which) {                                        \
    (void)m, (void)r, (void)which;                                                                                     \
    return value;                                                                                                      \
  }

// clang-format off
READER(status, word(status_words[r->status]))
READER(reason, word(reason_words[r->reason]))
READER(count, integer(*(const uint64_t *)((const char *)r + which)))
READER(ipc, ratio((double)r->counters.warp_instructions, (double)r->sm_cycles))
READER(ops_per_clock, ratio((double)r->counters.thread_instructions, (double)r->sm_cycles))
READER(max_ipc, real(machine_max_ipc(m)))
READER(gpu_ipc, ratio((double)r->counters.warp_instructions, (double)r->cycles))
READER(time_us, real(microseconds(m, r)))
READER(gops, ratio((double)r->counters.thread_instructions, 1e3 * microseconds(m, r)))
READER(sms_used, integer(r->sms_used))
READER(resident_blocks, integer(r->occupancy.blocks))
READER(occupancy, ratio(r->occupancy.blocks * r->block_warps, warp_slots(m)))
READER(occupancy_limit, word(limit_words[r->occupancy.limit]))
READER(achieved_occupancy, ratio((double)r->counters.warp_cycles, (double)r->sm_cycles * warp_slots(m)))
READER(util, real(unit_busy_share(r, (Unit)which)))
READER(bottleneck, word(bottleneck_find(r)))
READER(load_latency, ratio((double)r->counters.load_cycles, (double)r->counters.loads))
READER(l1_hit_rate, ratio((double)(r->counters.l1_load_sectors - r->counters.l1_miss_sectors), (double)r->counters.l1_load_sectors))
READER(l2_hit_rate, ratio((double)(r->counters.l2_read_sectors - r->counters.l2_miss_sectors), (double)r->counters.l2_read_sectors))
READER(dram_gbps_used, real(unit_busy_share(r, UNIT_dram) * m->dram_gbps))
READER(energy_uj, real(energy_uj(m, r)))
READER(power_w, ratio(energy_uj(m, r), microseconds(m, r)))
READER(grid_waves, real(r->waves))
READER(unwritten_us, real((double)r->unwritten_bytes / (1e3 * m->dram_gbps)))
READER(simulated_share, r->predicted_instructions ? ratio((double)(r->counters.warp_instructions - r->predicted_instructions), (double)r->counters.warp_instructions) : real(1))
READER(area_mm2, real(area_mm2(m)))

#define COUNT(name, field, unit, meaning) {name, unit, meaning, VALUE_INTEGER, NULL, read_count, offsetof(Result, field), false},
#define FIGURE(name, kind, unit, meaning) {#name, unit, meaning, VALUE_##kind, NULL, read_##name, 0, false},
#define WAITING(name, meaning, ...) COUNT("stall_" #name, counters.stalls[STALL_##name], "slots", "slots spent waiting for " meaning)
#define UTILISATION(name, meaning, ...) {"util_" #name, "share", "the busy share of " meaning, VALUE_REAL, NULL, read_util, UNIT_##name, false},

const Metric metrics[] = {
  {"status", "", "ok, infeasible (the point cannot run) or failed", VALUE_WORD, status_words, read_status, 0, true},
  {"reason", "", "why the status is not ok", VALUE_WORD, reason_words, read_reason, 0, true},
  COUNT("cycles", cycles, "cycles", "from the first launch, with its launch_latency, until the last block has ended and memory has finished what it began")
  COUNT("active_cycles", active_cycles, "cycles", "the cycles in which the busiest SM held a block or, with sms_await_writes, waited for its writes")
  FIGURE(ipc, REAL, "instructions/cycle", "warp instructions per cycle per SM, while the SM holds a block")
  FIGURE(ops_per_clock, REAL, "instructions/cycle", "thread instructions per cycle per SM, while the SM holds a block")
  {"max_ipc", "instructions/cycle", "the most warp instructions per cycle that an SM can sustain, whatever the code", VALUE_REAL, NULL, read_max_ipc, 0, true},
  FIGURE(gpu_ipc, REAL, "instructions/cycle", "warp instructions of the whole GPU over cycles")
  FIGURE(time_us, REAL, "us", "cycles as time")
  FIGURE(gops, REAL, "Gop/s", "thread instructions per nanosecond")
  FIGURE(sms_used, INTEGER, "SMs", "SMs that held a block")
  FIGURE(resident_blocks, INTEGER, "blocks", "blocks that fit on an SM, in the longest launch")
  FIGURE(occupancy, REAL, "share", "the warps of resident_blocks over the most that an SM holds")
  {"occupancy_limit", "", "the resource that decides resident_blocks", VALUE_WORD, limit_words, read_occupancy_limit, 0, false},
  FIGURE(achieved_occupancy, REAL, "share", "mean live warps of an SM that holds a block, over the most that it holds")
  {"bottleneck", "", "the busiest unit if it is at least 70% busy, or else what the schedulers waited for most", VALUE_WORD, bottleneck_words, read_bottleneck, 0, false},
  COUNT("slots", slots, "slots", "scheduler cycles of SMs that hold a block: slots_issued plus all stalls")
#define COUNTER(name, unit, meaning) COUNT(#name, counters.name, unit, meaning)
#define APPENDED(name, unit, meaning)
#include "sim/metrics/counters.def"
#define STALL WAITING
#define APPENDED_STALL(...)
#include "sim/metrics/stalls.def"
#define UNIT UTILISATION
#define APPENDED_UNIT(...)
#include "sim/metrics/units.def"
  FIGURE(load_latency, REAL, "cycles", "mean time from a global load's issue to its result")
  FIGURE(l1_hit_rate, REAL, "share", "load sectors that L1 had, or had already asked for")
  FIGURE(l2_hit_rate, REAL, "share", "read sectors that L2 had, or had already asked for")
  FIGURE(dram_gbps_used, REAL, "GB/s", "DRAM bytes read and written, over the time")
  FIGURE(energy_uj, REAL, "uJ", "energy of the board, a first-order estimate")
  FIGURE(power_w, REAL, "W", "energy_uj over the time")
  {"area_mm2", "mm2", "die area, a first-order estimate", VALUE_REAL, NULL, read_area_mm2, 0, true},
#define COUNTER(name, unit, meaning)
#define APPENDED(name, unit, meaning) COUNT(#name, counters.name, unit, meaning)
#include "sim/metrics/counters.def"
#undef UNIT
#define UNIT(...)
#define APPENDED_UNIT UTILISATION
#include "sim/metrics/units.def"
  FIGURE(grid_waves, REAL, "waves", "the blocks of the longest launch, over those that its SMs hold at once")
  FIGURE(unwritten_us, REAL, "us", "what DRAM would need at its peak for the writes that the run leaves in L2; it is no part of time_us")
#undef STALL
#define STALL(...)
#define APPENDED_STALL WAITING
#include "sim/metrics/stalls.def"
  FIGURE(simulated_share, REAL, "share", "the warp instructions that were simulated; extrapolate=1 predicts the others")
};
// clang-format on

const size_t metric_count = LENGTH(metrics);

const Metric *metric_find(const char *name) {
  for (size_t i = 0; i < metric_count; i++)
    if (!strcmp(metrics[i].name, name)) return &metrics[i];
  return NULL;
}

Value metric_value(const Metric *metric, const Machine *machine, const Result *result) {
  if (result->status != STATUS_OK && !metric->always) return (Value){VALUE_MISSING, {0}};
  return metric->read(machine, result, metric->argument);
}
