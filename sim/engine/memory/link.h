// One SM's link to L2. Requests wait in an outbox until their cycle to leave comes, and L2 then writes the cycle of
// each one's answer into a ring. So an answer is unknown until its request has left, and lies well ahead when it is
// known. L2 pushes back by credits: with a limit of n in flight, request r may be sent when request r - n has its
// answer.
#pragma once
#include "sim/engine/host/bulk.h"
#include "sim/engine/host/hints.h"
#include "sim/engine/memory/request.h"
#include <assert.h>
#include <string.h>

enum { INSTRUCTION_LINE_LIMIT = 4 * WARP_LANES }; // the requests of one instruction, which all go on one credit
enum { TMA_STEP_LINES = 8 };                      // the requests of one step of the TMA, which do too

// The reads, or the writes, of one SM. They are numbered from 0, and leave in that order.
typedef struct {
  uint64_t sent;   // those that have entered the outbox
  uint64_t served; // those that have left it, and so have a known answer
  uint64_t back;   // the first ones, whose answers are known to have come; only ring_note_back raises it
  Cycle *answers;  // of the newest requests, at their number & mask
  uint32_t mask;
  uint32_t limit; // of requests in flight
  Fine credit;    // when the next instruction may send
} RequestRing;

typedef struct {
  union {
    struct {
      RequestRing reads;     // of L1
      RequestRing writes;    // stores, atomics and bulk stores
      RequestRing tma_reads; // bulk loads, which take no room in L1
    };
    RequestRing rings[RING_COUNT];
  };
  uint16_t group;    // of SMs in the crossbar, which the link leads into
  uint16_t joinable; // how many of the newest requests a store searches for a backed-up write
  Fine flit_time;    // of a flit on the way to L2
  Fine return_time;  // of a sector on the way back
  Fine out_free;     // the way to L2
  Fine return_free;  // the way back, which a read books when it is sent
  Fine reads_held;   // L1's misses wait until then, for the data of its last write
  VECTOR(Request) outbox;
  size_t departed; // the requests at the outbox's start that have left
} Link;

// `burst` requests can pass the limit.
static inline void ring_create(RequestRing *ring, Bulk *bulk, uint32_t limit, uint32_t burst) {
  ring->limit = limit;
  while (ring->mask < limit + burst) ring->mask = 2 * ring->mask + 1;
  ring->answers = bulk_take(bulk, ring->mask + 1, sizeof *ring->answers);
}

HOT RequestRing *link_ring(Link *link, RingName name) { return &link->rings[name]; }
HOT uint32_t ring_size(const RequestRing *ring) { return ring->mask + 1; }
HOT bool ring_is_served(const RequestRing *ring, uint64_t request) { return request < ring->served; }

// Whether a request is so old that the ring has forgotten it. Its answer counts as long back.
HOT bool ring_is_forgotten(const RequestRing *ring, uint64_t request) {
  return ring->sent - request >= ring_size(ring);
}

// A quick ring_is_answered that reads no answer, and so may say no to one that has come.
HOT bool ring_is_back(const RequestRing *ring, uint64_t request) {
  return (request < ring->back) | ring_is_forgotten(ring, request);
}

HOT Cycle ring_answer(const RequestRing *ring, uint64_t request) {
  assert(ring_is_served(ring, request));
  return ring->answers[request & ring->mask];
}

// Whether a request's answer has reached the SM by `now`.
HOT bool ring_is_answered(const RequestRing *ring, uint64_t request, Cycle now) {
  return ring_is_served(ring, request) && (ring_is_forgotten(ring, request) || ring_answer(ring, request) <= now);
}

// Spares later hits in L1 a look at old answers. A loop need not call it.
HOT void ring_note_back(RequestRing *ring, Cycle now) {
  uint64_t back = ring->back;
  while (ring_is_answered(ring, back, now)) back++;
  ring->back = back;
}

// When all requests have their answers. They must all have left.
static inline Cycle ring_last_answer(const RequestRing *ring) {
  Cycle last = 0;
  for (uint64_t request = ring->sent - min64(ring->sent, ring_size(ring)); request < ring->sent; request++)
    last = max64(last, ring_answer(ring, request));
  return last;
}

// When the next request may be sent, or NEVER while that is not known.
HOT Cycle ring_credit_cycle(const RequestRing *ring) {
  if (ring->sent < ring->limit) return 0;
  uint64_t request = ring->sent - ring->limit;
  return ring_is_served(ring, request) ? ring_answer(ring, request) : NEVER;
}

// Makes room in the outbox for the requests of one instruction. Those that wait or may be joined stay in it.
HOT void link_reserve(Link *link, Arena *arena, uint32_t requests) {
  size_t kept = max64(link->outbox.count - link->departed, link->joinable);
  if (RARELY(link->outbox.count > 2 * kept)) {
    size_t dropped = link->outbox.count - kept;
    memmove(link->outbox.items, link->outbox.items + dropped, kept * sizeof(Request));
    link->outbox.count = kept;
    link->departed -= dropped;
  }
  (void)VECTOR_ROOM(arena, link->outbox, requests);
}

// Each of the two queues a request that is ready at `start`, and returns its number.
HOT uint64_t link_send_read(Link *link, RingName ring, Fine start, Line line, uint32_t sectors) {
  Fine leaves = book(&link->return_free, max64(start, link->out_free), count_sectors(sectors) * link->return_time);
  link->out_free = leaves + link->flit_time;
  link->outbox.items[link->outbox.count++] = (Request){.cycle = cycle_of(leaves),
                                                       .line = line,
                                                       .kind = REQUEST_READ,
                                                       .sectors = (uint8_t)sectors,
                                                       .flits = 1,
                                                       .ring = (uint8_t)ring};
  return link_ring(link, ring)->sent++;
}

HOT uint64_t link_send_write(Link *link, Fine start, Request request) {
  Cycle leaves = cycle_of(book(&link->out_free, start, request.flits * link->flit_time));
  // Field by field, since a copy of the whole struct goes through the stack and stalls the host.
  link->outbox.items[link->outbox.count++] = (Request){.cycle = leaves,
                                                       .line = request.line,
                                                       .kind = request.kind,
                                                       .sectors = request.sectors,
                                                       .flits = request.flits,
                                                       .amount = request.amount,
                                                       .returns = request.returns,
                                                       .ring = RING_WRITES};
  return link->writes.sent++;
}

// Whether a write of all these sectors leaves after `cycle`, so that it can take new bytes along.
HOT bool link_holds_write(const Link *link, Cycle cycle, Line line, uint32_t sectors) {
  for (size_t i = link->outbox.count; i && link->outbox.items[i - 1].cycle > cycle; i--) {
    const Request *request = &link->outbox.items[i - 1];
    if (request_writes_all(request, line, sectors)) return true;
  }
  return false;
}

// The same for a write that L2 has backed up into the SM. The way to L2 holds `in_transit` writes, so write n stays in
// the SM until write n - in_transit has its answer.
HOT bool link_backs_up_write(const Link *link, Cycle now, Line line, uint32_t sectors) {
  const RequestRing *ring = &link->writes;
  uint64_t in_transit = ring->limit - link->joinable;
  uint64_t number = ring->sent;
  for (size_t i = link->outbox.count; i && i + link->joinable > link->outbox.count; i--) {
    const Request *request = &link->outbox.items[i - 1];
    if (request->ring != RING_WRITES) continue;
    if (--number < in_transit || ring_is_answered(ring, number - in_transit, now)) return false;
    if (request_writes_all(request, line, sectors)) return true;
  }
  return false;
}

// When the next request leaves, or NEVER if none is waiting.
HOT Cycle link_next_departure(const Link *link) {
  return link->departed < link->outbox.count ? link->outbox.items[link->departed].cycle : NEVER;
}

// Takes the next request out of the outbox. The cycle of its answer must be put where the result points.
HOT Cycle *link_depart(Link *link, Request *request) {
  *request = link->outbox.items[link->departed++];
  request->group = link->group;
  RequestRing *ring = link_ring(link, request->ring);
  return &ring->answers[ring->served++ & ring->mask];
}
