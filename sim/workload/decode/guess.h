// What a trace leaves out of an instruction, guessed from the warp's instructions before it.
#pragma once
#include "sim/workload/kernel.h"

enum { REUSE_POSITIONS = 3 };

// Zeroed at a warp's start.
typedef struct {
  bool begun;
  Instruction last;
  uint32_t last_mask, active_mask;
  uint16_t reuse_cache[REUSE_POSITIONS][2];
  uint32_t copy_groups; // closed so far
  struct {
    uint16_t predicate, source;
  } compares[PREDICATE_COUNT]; // newest first
} WarpHistory;

// Completes `instruction`, and makes it history->last.
void guess_instruction(WarpHistory *history, const Instruction *instruction, uint32_t traits, uint32_t mask,
                       uint64_t immediate);
