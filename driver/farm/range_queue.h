// Rows that wait their turn, as ranges. It starts zeroed.
#pragma once
#include "driver/store/rows/row.h"

typedef struct {
  VECTOR(Range) ranges;
  size_t head;   // the ranges before it have been taken
  uint64_t rows; // in all others
} RangeQueue;

// A range that continues the last one joins it.
void range_queue_add(Arena *arena, RangeQueue *queue, Range range);
void range_queue_add_in_front(Arena *arena, RangeQueue *queue, Range range);
// These need a queue that has rows.
static inline Range range_queue_front(const RangeQueue *queue) { return queue->ranges.items[queue->head]; }
Range range_queue_take(RangeQueue *queue, uint64_t most); // from its first range
