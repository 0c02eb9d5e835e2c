// What an SM has begun and must take up again: loads whose data are not in L1 yet, as its miss status holding registers
// (MSHRs) would keep them, and the events of the asynchronous units. An atomic that returns a value counts as a load.
// Each first waits for L2 to serve the requests that it needs, if any. From then on its arrival is known, and it waits
// in the SM's queue of completions.
#pragma once
#include "sim/engine/memory/link.h"
#include "sim/engine/sm/warp.h"
#include "sim/engine/time/calendar.h"

typedef struct {
  const Op *op;
  Cycle hit_cycle; // when its result would be ready if it had hit
  uint32_t wavefronts;
  uint32_t warp_slot;
} PendingLoad;

typedef enum {
  EVENT_WGMMA_START,      // a product begins to read its operands
  EVENT_MBARRIER_ARRIVAL, // arrivals or bytes reach an mbarrier
  EVENT_TMA_STEP,         // the TMA may send its next lines
  EVENT_COPY_READ,        // all lines of a bulk load have reached the SM that asked for them
  EVENT_MULTICAST_DATA,   // they have reached another block
  EVENT_CLUSTER_ARRIVAL,  // a block of the cluster has reached the cluster's barrier
  EVENT_FENCE_DONE
} EventKind;

// sim/engine/async makes these and handles them. Each kind uses the fields that it needs.
typedef struct {
  uint8_t kind;          // an EventKind
  uint8_t block_slot;    // of the block that it is for
  uint8_t source;        // the slot of the warp, or the rank of the block, that it comes from
  bool drops;            // its arrivals are no longer awaited in later phases
  uint32_t block_serial; // tells that block from a later one in its slot
  uint32_t mbarrier;     // its offset
  uint32_t arrivals;
  int32_t bytes;
  uint32_t ranks; // as in CopyWords
} AsyncEvent;

enum { PENDING_LOAD, PENDING_EVENT };

// Those that arrive together are taken by their ranks, which is the order in which they began.
typedef struct {
  CalendarLink link; // while the entry is unused, `next` is 1 + the next unused one, or 0
  Wait answers;      // pending for each request that has not been served; the latest of the other answers
  union {
    PendingLoad load;
    AsyncEvent event;
  };
} Pending;

// An entry's need for the answer to one request.
typedef struct {
  uint64_t request;
  uint32_t entry;
  uint8_t ring; // the RingName in which the request has its number
} AwaitedAnswer;

typedef struct {
  VECTOR(Pending) entries;
  uint32_t first_free; // 1 + an unused entry, or 0
  uint64_t begun;      // the entries so far
  VECTOR(AwaitedAnswer) awaited;
  Calendar arrivals; // its items are entries
} PendingTable;

// The entry that will be added next.
HOT uint32_t pending_next_entry(const PendingTable *table) {
  return table->first_free ? table->first_free - 1 : (uint32_t)table->entries.count;
}

HOT CalendarItems pending_items(const PendingTable *table) {
  return (CalendarItems){table->entries.items, sizeof(Pending)};
}

// Arrivals are taken in at the schedulers' ticks.
HOT void pending_expect_arrival(PendingTable *table, Arena *arena, const IssueConfig *config, uint32_t entry) {
  const Pending *pending = &table->entries.items[entry];
  calendar_add(&table->arrivals, arena, pending_items(table), entry, next_tick(config, wait_cycle(pending->answers)));
}

// `order` ranks it among those that arrive in its cycle. The caller fills in what the entry is for.
HOT Pending *pending_add_ranked(PendingTable *table, Arena *arena, const IssueConfig *config, Wait answers,
                                uint64_t order) {
  uint32_t entry = pending_next_entry(table);
  if (table->first_free)
    table->first_free = table->entries.items[entry].link.next;
  else
    (void)VECTOR_ADD(arena, table->entries, 1);
  __builtin_prefetch(&table->entries.items[pending_next_entry(table)]);
  Pending *pending = &table->entries.items[entry];
  pending->answers = answers;
  pending->link.rank = completion_rank(order, entry);
  if (!wait_is_pending(answers)) pending_expect_arrival(table, arena, config, entry);
  return pending;
}

HOT void pending_add_load(PendingTable *table, Arena *arena, const IssueConfig *config, Wait answers,
                          PendingLoad load) {
  Pending *pending = pending_add_ranked(table, arena, config, answers, table->begun++);
  // Field by field, as in link_send_write.
  pending->load.op = load.op;
  pending->load.hit_cycle = load.hit_cycle;
  pending->load.wavefronts = load.wavefronts;
  pending->load.warp_slot = load.warp_slot;
  pending->link.kind = PENDING_LOAD;
}

// Returns its entry.
HOT uint32_t pending_add_event(PendingTable *table, Arena *arena, const IssueConfig *config, Wait answers,
                               AsyncEvent event, uint64_t order) {
  Pending *pending = pending_add_ranked(table, arena, config, answers, order);
  pending->event = event;
  pending->link.kind = PENDING_EVENT;
  return (uint32_t)(pending - table->entries.items);
}

// Gives one of the things that an entry expects its time.
HOT void pending_signal(PendingTable *table, Arena *arena, const IssueConfig *config, uint32_t entry, Cycle cycle) {
  if (wait_signal(&table->entries.items[entry].answers, wait_at(cycle)))
    pending_expect_arrival(table, arena, config, entry);
}

// Gives the entries the answers to the requests that L2 has served since the last call.
HOT void pending_take_answers(PendingTable *table, Arena *arena, const IssueConfig *config, Link *link) {
  size_t kept = 0;
  for (size_t i = 0; i < table->awaited.count; i++) {
    AwaitedAnswer awaited = table->awaited.items[i];
    const RequestRing *ring = link_ring(link, awaited.ring);
    if (ring_is_served(ring, awaited.request))
      pending_signal(table, arena, config, awaited.entry, ring_answer(ring, awaited.request));
    else
      table->awaited.items[kept++] = awaited;
  }
  table->awaited.count = kept;
}

// When the next entry arrives, as far as is known, or NEVER.
HOT Cycle pending_next_arrival(const PendingTable *table) { return calendar_next_cycle(&table->arrivals); }

// Removes the entry that arrives next. The result is valid until another is added.
HOT const Pending *pending_take_arrival(PendingTable *table) {
  uint32_t entry = calendar_take(&table->arrivals, pending_items(table));
  table->entries.items[entry].link.next = table->first_free;
  table->first_free = entry + 1;
  return &table->entries.items[entry];
}

// Events may outlast the blocks that they were for.
static inline void pending_forget_all(PendingTable *table) {
  table->entries.count = table->awaited.count = table->first_free = 0;
  calendar_clear(&table->arrivals);
}
