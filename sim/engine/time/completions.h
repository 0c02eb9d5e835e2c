// A queue of completions: things whose cycle is known, and that must be handled in that cycle and in a fixed order.
// It is a binary heap. The GPU has one for the blocks that end. An SM keeps its arrivals in a calendar (calendar.h).
#pragma once
#include "sim/base/arena.h"
#include "sim/engine/host/hints.h"
#include "sim/engine/time/clock.h"
#include <assert.h>

typedef struct {
  Cycle cycle;
  uint64_t rank; // from completion_rank; within a cycle, the lowest goes first
} Completion;

enum { COMPLETION_ITEM_BITS = 24 };

// `item` tells the queue's owner what has completed, and `order` ranks it among those of its cycle.
HOT uint64_t completion_rank(uint64_t order, uint32_t item) {
  assert(!(item >> COMPLETION_ITEM_BITS) && !(order >> (64 - COMPLETION_ITEM_BITS)));
  return order << COMPLETION_ITEM_BITS | item;
}

HOT uint32_t completion_item(Completion completion) { return completion.rank % (1U << COMPLETION_ITEM_BITS); }

typedef VECTOR(Completion) CompletionQueue;

HOT bool completion_precedes(const Completion *a, const Completion *b) {
  return a->cycle < b->cycle + (a->rank < b->rank);
}

HOT Cycle completions_next_cycle(const CompletionQueue *queue) { return queue->count ? queue->items->cycle : NEVER; }

// Puts a completion into the heap's empty place, or as far above it as it belongs.
HOT void completions_settle(Completion *heap, size_t place, Completion completion) {
  for (; place && completion_precedes(&completion, &heap[(place - 1) / 2]); place = (place - 1) / 2)
    heap[place] = heap[(place - 1) / 2];
  heap[place] = completion;
}

HOT void completions_add(CompletionQueue *queue, Arena *arena, Completion completion) {
  (void)VECTOR_ROOM(arena, *queue, 1);
  completions_settle(queue->items, queue->count++, completion);
}

// Removes the first. Its place sinks to the bottom of the heap, where the last one takes it.
HOT Completion completions_take(CompletionQueue *queue) {
  Completion *heap = queue->items;
  Completion first = heap[0];
  size_t count = --queue->count;
  size_t place = 0;
  for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
    child += completion_precedes(&heap[child + 1], &heap[child]);
    heap[place] = heap[child];
  }
  completions_settle(heap, place, heap[count]);
  return first;
}
