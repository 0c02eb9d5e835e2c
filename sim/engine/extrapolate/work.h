// What some blocks ask of the machine, as far as that can be told without timing them. Blocks whose work is alike take
// alike long, which is what every prediction rests on.
#pragma once
#include "sim/engine/time/clock.h"
#include "sim/machine/machine.h"

typedef enum {
  // From the blocks alone
  WORK_BLOCKS,
  WORK_INSTRUCTIONS,
  WORK_PIPE_CYCLES, // for which the instructions hold their ports
  WORK_LATENCY,     // the sum of the instructions' latencies
  WORK_WAITS,       // cycles that the warps would wait for their operands if each ran alone and no load missed
  WORK_WAVEFRONTS,
  WORK_LINES,
  WORK_SECTORS,
  WORK_WRITES,    // sectors that are stored, and passes of atomics
  WORK_LENGTH,    // the sum of the blocks' lengths; see Work.longest
  WORK_L1_MISSES, // lines that a block loads, and would not find in its own share of L1
  WORK_CROWD,     // cycles by which they prolong L2's work on the most crowded line of their grid, roughly

  // From playing them through L2's tags
  WORK_MISSES,      // sectors read from DRAM
  WORK_WRITE_BACKS, // sectors written to DRAM
  WORK_NEW_LINES,   // that L2 has taken in
  WORK_COUNT
} WorkKind;

typedef struct {
  double of[WORK_COUNT];
  double longest; // block. Its length is that of its longest warp: roughly the cycles if nothing overlapped
} Work;

// A crowded line matters once it is busy for this share of the time.
static const double CROWD_SHARE = 0.3;

// A negative `times` takes work away, but leaves `longest` as it is.
static inline void work_add(Work *sum, const Work *part, double times) {
  for (WorkKind kind = 0; kind < WORK_COUNT; kind++) sum->of[kind] += times * part->of[kind];
  if (times > 0 && part->longest > sum->longest) sum->longest = part->longest;
}

// How many times its mean length the longest block is.
static inline double work_unevenness(const Work *work) {
  return work->of[WORK_LENGTH] > 0 ? work->longest * work->of[WORK_BLOCKS] / work->of[WORK_LENGTH] : 1;
}

// Whether a and b differ by at most `tolerance` times the greater, and `slack` more.
static inline bool is_near(double a, double b, double tolerance, double slack) {
  return a > b ? a - b <= tolerance * a + slack : b - a <= tolerance * b + slack;
}

static inline double dram_bytes_per_cycle(const Machine *machine) {
  return machine->dram_gbps * 1e3 / machine->clock_mhz;
}

// Whether the two ask the same of an SM per instruction, to within `tolerance`.
bool work_is_alike(const Work *a, const Work *b, double tolerance);
// Whether `other` asks the same of DRAM and of a crowded line per instruction as `known`, which took so many cycles.
bool work_has_like_traffic(const Machine *machine, const Work *known, double cycles, const Work *other,
                           double tolerance);
