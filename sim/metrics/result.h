// What the engine counts in a run. metrics.h turns it into the columns that users see.
#pragma once
#include "sim/base/error.h"
#include "sim/kernel/kernel.h"
#include "sim/machine/occupancy.h"

typedef enum {
#define STALL(name, ...) STALL_##name,
#include "sim/metrics/stalls.def"
#undef STALL
  STALL_COUNT
} Stall;

typedef enum {
#define UNIT(name, ...) UNIT_##name,
#include "sim/metrics/units.def"
#undef UNIT
  UNIT_COUNT
} Unit;

typedef enum { UNIT_KIND_ARITHMETIC, UNIT_KIND_CONSTANT, UNIT_KIND_LOAD_STORE, UNIT_KIND_PATH } UnitKind;

static inline UnitKind unit_kind(Unit unit) {
  static const uint8_t kinds[UNIT_COUNT] = {
#define UNIT(name, meaning, kind, ...) UNIT_KIND_##kind,
#include "sim/metrics/units.def"
#undef UNIT
  };
  return kinds[unit];
}

// A pipe is a unit that an instruction holds for its work over the unit's lanes.
static inline bool unit_is_pipe(Unit unit) {
  return unit_kind(unit) == UNIT_KIND_ARITHMETIC || unit_kind(unit) == UNIT_KIND_CONSTANT;
}

enum { APPLICATION_LIMIT = 64 }; // that share a GPU

typedef enum { STATUS_OK, STATUS_INFEASIBLE, STATUS_FAILED } Status;

// Stored in result files, so new words go at the end.
typedef enum {
  REASON_NONE,
  REASON_THREADS,   // infeasible: a block has more threads than an SM holds
  REASON_REGISTERS, // infeasible: a block needs more registers than an SM has
  REASON_SHARED,    // infeasible: a block needs more shared memory than an SM has
  REASON_RANGE,     // infeasible: a derived value is out of range
  REASON_KERNEL,    // infeasible: a kernel cannot be built with these values, or a CUDA source not captured
  REASON_MAX_CYCLES,
  REASON_DEADLOCK,
  REASON_CLUSTER // infeasible: no GPC holds all blocks of a block cluster
} Reason;

// Every field is a uint64_t or an array of them, so that counters_add needs no list.
typedef struct {
#define COUNTER(name, unit, meaning) uint64_t name;
#define APPENDED COUNTER
#include "sim/metrics/counters.def"
  uint64_t stalls[STALL_COUNT];
  uint64_t class_instructions[CLASS_COUNT];
  uint64_t class_lanes[CLASS_COUNT]; // the active lanes of those instructions
  uint64_t loads;                    // global loads into registers
  uint64_t load_cycles;              // the sum of their latencies
  uint64_t tma_read_sectors;         // that the TMAs asked L2 for
  uint64_t warp_cycles;              // the sum of all warps' lives
} Counters;

static inline void counters_add(Counters *sum, const Counters *part) {
  for (size_t at = 0; at < sizeof *sum; at += sizeof(uint64_t))
    *(uint64_t *)((char *)sum + at) += *(const uint64_t *)((const char *)part + at);
}

// One launch.
typedef struct {
  const char *kernel;
  uint64_t cycles;
  uint64_t warp_instructions;
  uint64_t thread_instructions;
  uint64_t active_cycles; // in which the busiest SM held one of its blocks
  uint64_t start_cycle;   // when the launch that it waited for ended
  uint32_t application;
  uint32_t sms_used;
} Part;

typedef struct {
  Status status;
  Reason reason;
  Error why; // the full sentence, unless the status is ok

  // All below is set only if the status is ok.
  uint64_t cycles;
  uint64_t active_cycles; // in which the busiest SM held a block or awaited its writes
  uint64_t sm_cycles;     // the sum over SMs of such cycles
  uint64_t slots;         // the cycles of schedulers among those
  uint32_t sms_used;
  size_t longest_application; // that of the launch with the most cycles
  size_t longest_launch;      // its number in that application
  Occupancy occupancy;        // of the longest launch
  uint32_t block_warps;       // of the longest launch
  double waves;               // of the longest launch
  uint64_t unwritten_bytes;   // how much the dirty data in L2 have grown
  bool l1_tags_are_busier;    // than L1's data path, so that the work of the unit `l1` is theirs
  // The warp instructions among `counters` that were not simulated.
  uint64_t predicted_instructions;
  Counters counters;
  // A pipe's work is lane operations, with those of the units that share its lanes.
  double unit_work[UNIT_COUNT];
  // The work that a unit could have done: in sm_cycles for a part of an SM, and in `cycles` for L2 and DRAM.
  double unit_capacity[UNIT_COUNT];
} Result;
