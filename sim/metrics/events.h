// What a run tells an observer as it goes, for timelines and logs. Watching a run does not change it.
#pragma once
#include "sim/metrics/result.h"

#define ANY_SCHEDULER UINT32_MAX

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
