// What a program asks of any machine: the classes of its instructions, and the shapes of its launches. It is all that
// a point's reduction (reduction.h) must know of the code, and it is small, so it can stand for a trace that is not
// loaded.
#pragma once
#include "sim/base/arena.h"
#include "sim/kernel/kernel.h"
#include "sim/machine/traits.h"

typedef struct {
  uint32_t blocks;
  uint32_t warps;        // per block
  uint32_t registers;    // per thread
  uint32_t shared_bytes; // per block
  uint32_t cluster_size;
  Traits traits; // of this launch alone
} LaunchShape;

typedef struct {
  uint64_t classes;          // a bit for each Class
  Traits traits;             // those that it has on every machine
  const LaunchShape *shapes; // each that differs
  size_t shape_count;
} Needs;

Needs needs_of(Arena *arena, const Program *program);
