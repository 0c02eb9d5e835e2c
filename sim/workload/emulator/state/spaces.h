// Where the host has the bytes that a kernel's addresses name, and what happens to an access of bytes that are not
// there.
#pragma once
#include "sim/workload/emulator/state/warp.h"

typedef enum { SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_GENERIC } Space;

// Addresses that lie side by side on the host too.
typedef struct {
  uint64_t start;
  uint64_t size;
  uint8_t *bytes;
  uint32_t lane_stride; // each lane has bytes of its own, so far after those of the lane before
} Region;

static inline Space spaces_of(uint64_t generic) {
  if (generic >> 32 == SHARED_WINDOW >> 32) return SPACE_SHARED;
  return generic >> 32 == LOCAL_WINDOW >> 32 ? SPACE_LOCAL : SPACE_GLOBAL;
}

static inline Region spaces_shared_region(const Warp *warp) {
  return (Region){0, warp->run->shared_bytes, warp->block->shared, 0};
}

static inline Region spaces_stack_region(const Warp *warp) {
  return (Region){STACK_TOP - warp->stack_bytes, warp->stack_bytes, warp->stacks, warp->stack_bytes};
}

// The region that may hold the address, which is yet to be checked. `hint` is as Op.buffer.
Region spaces_region(const Warp *warp, Space space, uint64_t address, uint32_t *hint);
// For an access of at most 16 bytes that may be at fault: it warns, or fails, or grows the warp's stacks, which moves
// them.
uint8_t *spaces_find(Warp *warp, uint32_t lane, Space space, uint64_t address, uint32_t width, bool writes);
// One byte at a generic address; NULL if there is none.
const uint8_t *spaces_peek(const Warp *warp, uint32_t lane, uint64_t address);
// Gives each lane a stack of at least so many bytes.
void spaces_grow_stacks(Warp *warp, uint32_t bytes);
