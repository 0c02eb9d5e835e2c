// What a run tells an observer as it goes, for timelines, logs and profiles. Watching a run does not change it.
#pragma once
#include "sim/metrics/result.h"

#define ANY_SCHEDULER UINT32_MAX
enum { EVENT_SLOT_WORDS = 4 }; // of 64 bits, which is one for each warp slot that an SM can have

// Where an operand comes from.
typedef enum {
  PRODUCER_PIPE,    // arithmetic whose latency the compiler knows
  PRODUCER_ON_CHIP, // shared memory, a shuffle, a constant or a special function
  PRODUCER_MEMORY,  // L1 or beyond, or the phase of an mbarrier
  PRODUCER_WGMMA,
  PRODUCER_COUNT
} Producer;

typedef struct {
  uint32_t application;
  uint32_t launch;
  uint32_t sm;
  uint32_t scheduler; // that the warp is bound to, or ANY_SCHEDULER in a fully connected SM
  uint32_t block;
  uint32_t warp; // its number in the block
  uint32_t slot; // its place on the SM
  uint64_t cycle;
  uint64_t operands_cycle; // from when the warp was ready but for a unit or its turn
  Stall waited_for;        // until operands_cycle
  const Kernel *kernel;
  const Instruction *instruction;
  uint32_t lanes;         // the active ones
  const uint32_t *access; // see access.h; NULL if the instruction has none. It lasts only for the call

  // The parts of the wait
  uint64_t resident_cycle;                  // from when the warp could have begun, had the SM had its code
  uint64_t producer_cycles[PRODUCER_COUNT]; // when the last operand from each producer was ready
  uint64_t released_cycle;                  // from when the warp could have issued an instruction without operands
  Stall held_by;                            // until released_cycle
  Stall port_stall;                         // what a wait for the instruction's unit counts as
  uint64_t pipe_cycles;                     // for which it holds its arithmetic pipe, if it has one
  uint64_t rivals[EVENT_SLOT_WORDS];        // a bit for the slot of each warp that could have issued in its place
} IssueEvent;

typedef struct {
  uint32_t application;
  uint32_t launch;
  uint32_t sm;
  uint32_t block;
  uint32_t warps;
  uint64_t start_cycle;
  uint64_t end_cycle;
  uint64_t warp_instructions;
  uint64_t thread_instructions;
} BlockEvent;

typedef struct {
  uint32_t application;
  uint32_t launch;
  uint32_t sm;
  uint32_t block;
  uint32_t warp;
  uint32_t slot;
  uint64_t start_cycle; // of its block
  uint64_t end_cycle;
  uint64_t warp_instructions;
  uint64_t thread_instructions;
} WarpEvent;

// One SM's issues come in time order; those of different SMs do not. Warm-up runs are not shown, and the first
// counted run starts at cycle 0. Blocks end in time order, each after its warps. Any function may be NULL.
typedef struct {
  void *context;
  void (*issued)(void *context, const IssueEvent *event);
  void (*block_ended)(void *context, const BlockEvent *event);
  void (*warp_ended)(void *context, const WarpEvent *event);
} Observer;
