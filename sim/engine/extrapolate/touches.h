// A touch is all that some neighbouring blocks do to one line. Playing touches through the tags of an L2 leaves it much
// as the blocks would, and tells what they would read from DRAM and write back, for a small part of the cost.
#pragma once
#include "sim/engine/extrapolate/walk.h"
#include "sim/engine/memory/l2.h"

typedef struct {
  uint64_t line : 40; // counted from the start of its replica
  uint64_t read : LINE_SECTORS;
  uint64_t written : LINE_SECTORS;
  uint64_t words : 6;  // that were written
  uint64_t halves : 2; // a bit for each half of L2 through which it was reached
  uint64_t is_reused : 1;
} Touch;

// Turns uses into touches. A use joins the line's last touch if that is recent.
typedef struct {
  Arena *arena;
  VECTOR(Touch) touches;
  uint32_t *recent; // by a hash of the line, the number of a touch that may be its last
  uint32_t recent_count;
  uint32_t half_count; // of L2, that have SMs next to them
  uint32_t half;       // through which the present block goes
} TouchList;

// A copy of an empty list, with any arena, is another list. They may share `recent`, since its entries are checked.
TouchList touches_create(Arena *arena, const Machine *machine);
void touches_begin_block(TouchList *list, uint32_t turn);
void touches_take_uses(void *context, const LineUse *uses, size_t count); // the context is the list

// `offset` is added to each line. The traffic is added to `work`. No time passes, and nothing else is counted.
void touches_play(L2 *l2, const Touch *touches, size_t count, Line offset, Work *work);
