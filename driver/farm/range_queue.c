#include "driver/farm/range_queue.h"

#include "sim/base/bits.h"

// Moves the ranges that are left, so that so many places before them are free.
static void move_to(Arena *arena, RangeQueue *queue, size_t head) {
  size_t count = queue->ranges.count - queue->head;
  (void)VECTOR_ROOM(arena, queue->ranges, head);
  memmove(queue->ranges.items + head, queue->ranges.items + queue->head, count * sizeof(Range));
  queue->head = head;
  queue->ranges.count = head + count;
}

void range_queue_add(Arena *arena, RangeQueue *queue, Range range) {
  if (queue->head > queue->ranges.count / 2) move_to(arena, queue, 0);
  Range *last = queue->rows ? &queue->ranges.items[queue->ranges.count - 1] : NULL;
  if (last && last->first + last->count == range.first)
    last->count += range.count;
  else
    *VECTOR_ADD(arena, queue->ranges, 1) = range;
  queue->rows += range.count;
}

void range_queue_add_in_front(Arena *arena, RangeQueue *queue, Range range) {
  if (!queue->head) move_to(arena, queue, queue->ranges.count / 2 + 1);
  queue->ranges.items[--queue->head] = range;
  queue->rows += range.count;
}

Range range_queue_take(RangeQueue *queue, uint64_t most) {
  Range *front = &queue->ranges.items[queue->head];
  Range taken = {front->first, min64(front->count, most)};
  front->first += taken.count;
  front->count -= taken.count;
  queue->head += !front->count;
  queue->rows -= taken.count;
  return taken;
}
