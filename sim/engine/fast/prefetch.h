// After a hundred other SMs have run, the host has little of an SM in its cache, and L2's tables never fit there.
// These ask the host for memory some time before a rule reads it.
#pragma once
#include "sim/engine/fast/window.h"
#include "sim/engine/sm/l1_access.h"

enum { LOOKAHEAD_BYTES = 4 * HOST_LINE_BYTES }; // per step

HOT void prefetch_step(Lookahead *ahead) {
  if (ahead->next >= ahead->end) return;
  prefetch_bytes((const void *)ahead->next, LOOKAHEAD_BYTES); // NOLINT(performance-no-int-to-ptr)
  ahead->next += LOOKAHEAD_BYTES;
}

// A range of items, or the start of a very long one.
HOT void prefetch_some(const void *items, size_t first, size_t end, size_t size) {
  enum { MOST_BYTES = 200 * HOST_LINE_BYTES };
  if (items) prefetch_bytes((const char *)items + first * size, min64((end - first) * size, MOST_BYTES));
}

HOT void prefetch_ring(const RequestRing *ring, size_t fresh_answers) {
  for (size_t i = 0; i <= fresh_answers; i += HOST_LINE_BYTES / sizeof(Cycle)) {
    __builtin_prefetch(&ring->answers[(ring->served - i) & ring->mask]);
    __builtin_prefetch(&ring->answers[(ring->sent - ring->limit + i) & ring->mask]); // the next credits
    __builtin_prefetch(&ring->answers[(ring->back + i) & ring->mask]);
  }
}

// Fetches what the start of an SM's window reads, and returns the rest.
HOT Lookahead prefetch_sm(const Sm *sm, const ReadyTable *table, TableShape shape) {
  prefetch_bytes(table->choice_times, 2 * HOST_LINE_BYTES);
  prefetch_bytes(table->ready_times, shape.vector_count * VECTOR_CELLS);
  prefetch_bytes(table->port_columns, shape.vector_count * VECTOR_CELLS);
  prefetch_bytes(table->port_times, shape.schedulers * COLUMN_COUNT);
  if (sm->l1.sets) {
    const PendingTable *loads = &sm->pending;
    prefetch_some(sm->link.outbox.items, sm->link.departed, sm->link.outbox.count + 1, sizeof(Request));
    prefetch_some(loads->awaited.items, 0, loads->awaited.count, sizeof(AwaitedAnswer));
    calendar_prefetch(&loads->arrivals, WINDOW_LIMIT);
    prefetch_some(loads->entries.items, 0, loads->entries.count, sizeof(Pending));
    prefetch_bytes(sm->l1.used_ways, min64(sm->l1.set_count * sizeof *sm->l1.used_ways, 8 * HOST_LINE_BYTES));
    prefetch_ring(&sm->link.reads, min64(loads->awaited.count, 64));
    prefetch_ring(&sm->link.writes, 0);
  }
  return (Lookahead){(uintptr_t)sm->memory, (uintptr_t)sm->memory + sm->memory_bytes};
}

HOT void prefetch_next_arrival(const PendingTable *table) {
  if (table->arrivals.count) __builtin_prefetch(&table->entries.items[calendar_first_list(&table->arrivals)]);
}

// The sets of L1 that the warp's next instruction, which goes there, will look at.
HOT void prefetch_l1(const Sm *sm, const Warp *warp) {
  const uint32_t *words = warp->access;
  if (!words) return;
  size_t set_bytes = (size_t)sm->l1.ways * L1_WAY_BYTES;
  uint32_t stride = path_stride(warp->op->path);
  __builtin_prefetch(words + HOST_LINE_BYTES / sizeof *words);
  for (uint32_t i = 0; i < access_lines(*words); i++) {
    uint32_t index = l1_set_of(&sm->l1, warp->first_line + access_line(words[1 + i * stride], warp->line_shift));
    const char *set = sm->l1.sets + index * set_bytes;
    __builtin_prefetch(set);
    if (stride == 1) __builtin_prefetch(set + HOST_LINE_BYTES); // a usual set's fills
  }
}

// A warp may wait for many windows before it issues, and the host then has lost those sets again.
HOT void prefetch_l1_if_wide(const Sm *sm, const Warp *warp) {
  enum { NARROW_LINES = 4 };
  if (warp->access && access_lines(*warp->access) > NARROW_LINES) prefetch_l1(sm, warp);
}

HOT void prefetch_l2_set(const L2 *l2, uint32_t set) {
  __builtin_prefetch(&l2->tags.uses[set]);
  prefetch_bytes(l2_set_at(&l2->tags, set, l2->tags.ways).entries, l2_set_bytes(USUAL_L2_WAYS));
}

HOT void prefetch_l2(Crossbar *crossbar, const Departure *departure, const L2Place *place) {
  __builtin_prefetch(departure->answer);
  __builtin_prefetch(crossbar_recent_read(crossbar, &departure->request));
  prefetch_l2_set(&crossbar->l2, place->near_set);
  prefetch_l2_set(&crossbar->l2, place->home_set);
}
