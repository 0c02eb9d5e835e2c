// The order of a scheduler's warps, which the policies go by. Warps join a line at the back when their block arrives,
// so the warps of a block stand together, behind those of older blocks. From that line a policy makes its own order.
//
// The arrays are a whole number of chunks long, and their loops go chunk by chunk, so that a chunk can be one vector.
// `length` is the order's own. Where the caller knows it as a constant, the loops are shorter.
#pragma once
#include "sim/base/bits.h"
#include "sim/engine/host/hints.h"

enum { SLOT_CHUNK = 16 };
#define NO_SLOT UINT32_MAX

// The arrays have an entry for each scheduler slot, and for some more that never have a warp.
typedef struct {
  uint8_t *places;     // in the policy's order; the least is first, and no two are equal
  uint8_t *line;       // the place in the line, from 0
  uint8_t *block_ends; // the last place in the line that a warp of the same block has
  uint8_t *active;     // 1 for a member of two_level's active set
  uint32_t active_count;
  uint32_t last; // the slot that issued last, or NO_SLOT
} WarpOrder;

enum { ORDER_ARRAYS = 4 };

#define FOR_ALL_SLOTS(slot, length)                                                                                    \
  for (size_t chunk = 0; chunk < (length); chunk += SLOT_CHUNK)                                                        \
  AS_A_VECTOR for (size_t slot = chunk, left = SLOT_CHUNK; left; (slot)++, left--)

// The least power of two, from one chunk on, that has room for so many slots.
static inline uint32_t order_length_for(uint32_t slots) {
  uint32_t length = SLOT_CHUNK;
  while (length < slots) length *= 2;
  return length;
}

// `memory` holds ORDER_ARRAYS times `length` zeros.
static inline WarpOrder order_create(uint8_t *memory, size_t length) {
  FOR_ALL_SLOTS(slot, length) memory[slot] = memory[length + slot] = (uint8_t)slot;
  return (WarpOrder){.places = memory,
                     .line = memory + length,
                     .block_ends = memory + 2 * length,
                     .active = memory + 3 * length,
                     .last = NO_SLOT};
}

// The warp at one place in the line goes back to another, and those that it passes move up.
HOT void order_move_back(uint8_t *line, size_t length, uint8_t from, uint8_t to) {
  FOR_ALL_SLOTS(slot, length) {
    bool is_passed = (line[slot] >= from) & (line[slot] <= to);
    line[slot] = line[slot] == from ? to : (uint8_t)(line[slot] - is_passed);
  }
}

// A new warp goes to the back of the line. The warps of a block must join one after another.
static inline void order_join(WarpOrder *order, size_t length, uint32_t joining, bool opens_block) {
  uint8_t *ends = order->block_ends;
  uint8_t from = order->line[joining];
  uint8_t back = (uint8_t)(length - 1);
  uint8_t last_moved = opens_block ? back : back - 1;
  order_move_back(order->line, length, from, back);
  FOR_ALL_SLOTS(slot, length) ends[slot] = (uint8_t)(ends[slot] - ((ends[slot] >= from) & (ends[slot] <= last_moved)));
  ends[joining] = back;
}
