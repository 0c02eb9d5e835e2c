// One instruction's lines on their way through L1. What a load misses, and every write, becomes a request to L2.
// The instruction collects the answers that it has to wait for: to its own requests, and to those that fill the sectors
// that it hit.
#pragma once
#include "sim/engine/sm/sm.h"

typedef struct {
  Sm *sm;
  const Op *op;
  Cycle now;
  Fine start;       // of its turn at the tags
  Wait answers;     // becomes Pending.answers
  uint32_t load;    // the entry that it gets if it has to wait
  uint32_t sectors; // that it touches
} L1Access;

HOT void access_await(L1Access *access, uint64_t request, RingName ring) {
  PendingTable *table = &access->sm->pending;
  table->awaited.items[table->awaited.count++] = (AwaitedAnswer){request, access->load, (uint8_t)ring};
  wait_expect(&access->answers, 1);
}

HOT uint64_t access_send_read(L1Access *access, Line line, uint32_t sectors) {
  Sm *sm = access->sm;
  uint64_t request = link_send_read(&sm->link, RING_READS, max64(access->start, sm->link.reads_held), line, sectors);
  if (RARELY(access->op->fetches_line)) sm->link.outbox.items[sm->link.outbox.count - 1].fetches_line = true;
  sm->link.reads.limit = sm->read_limits[access->op->copies_past_l1][count_sectors(sectors)];
  sm->worker->counters.l1_miss_sectors += count_sectors(sectors);
  sm->worker->link_flits++;
  access_await(access, request, RING_READS);
  // L1 keeps only the low bits of a read's number, so old numbers are capped before they could pass for new ones.
  if (RARELY((request + 1) % L1_AGE_INTERVAL == 0))
    l1_limit_fill_ages(&sm->l1, request + 1, ring_size(&sm->link.reads));
  return request;
}

HOT uint64_t access_send_write(L1Access *access, Request request) {
  access->sm->worker->link_flits += request.flits;
  access->sm->link.reads_held = access->start + sm_ldst_config(access->sm)->store_time;
  return link_send_write(&access->sm->link, access->start, request);
}

// A flit that takes its time on the SM's link, but is no request to L2.
HOT void access_send_flit(L1Access *access) {
  access->sm->worker->link_flits++;
  book(&access->sm->link.out_free, access->start, access->sm->link.flit_time);
}

// A hit waits for the read that fills its sector. Returns whether the answer to that is back already.
HOT bool access_await_fill(L1Access *access, uint64_t request) {
  const RequestRing *reads = &access->sm->link.reads;
  if (ring_is_back(reads, request)) return true;
  if (!ring_is_served(reads, request)) {
    access_await(access, request, RING_READS);
    return false;
  }
  wait_extend(&access->answers, wait_at(ring_answer(reads, request)));
  return ring_answer(reads, request) <= access->now;
}

HOT void access_load_line(L1Access *access, Line line, uint32_t sectors) {
  if (RARELY(!access->op->uses_l1)) {
    access_send_read(access, line, sectors);
    return;
  }
  L1Entry entry = l1_touch(&access->sm->l1, line, sectors);
  for (uint32_t arriving = sectors & l1_arriving_sectors(entry); arriving;) {
    uint64_t request = l1_fill_request(entry, lowest_bit(arriving), access->sm->link.reads.sent);
    uint32_t filled = arriving & l1_filled_with(entry, lowest_bit(arriving));
    if (access_await_fill(access, request)) l1_note_arrived(entry, filled);
    arriving &= ~filled;
  }
  uint32_t missing = sectors & ~l1_sectors(entry);
  if (missing) l1_note_requested(entry, missing, access_send_read(access, line, missing));
}

// A store writes through, with a flit for each sector, and stays in L1. Sectors that it writes only in part need one
// more flit for their byte masks. If L1 has the rest of them, that flit goes no further than the SM's own link. The
// store joins an equal write that has not left yet.
HOT void access_store_line(L1Access *access, Line line, uint32_t sectors, uint32_t detail) {
  Sm *sm = access->sm;
  L1State bypassed = 0;
  L1Entry entry = access->op->uses_l1 ? l1_touch(&sm->l1, line, sectors) : (L1Entry){&bypassed, NULL};
  bool all_held = !(sectors & ~l1_sectors(entry));
  if (all_held && (link_holds_write(&sm->link, cycle_of(access->start), line, sectors) ||
                   link_backs_up_write(&sm->link, access->now, line, sectors)))
    return;
  // Local memory is read back only by the lane that wrote it. So for L1 part of a sector serves as all of it, and L1
  // cannot supply the other lanes' bytes.
  uint32_t partial = access_partial(detail) & (access->op->is_local ? ALL_SECTORS : ~l1_sectors(entry));
  l1_note_written(entry, access->op->is_local ? sectors : sectors & ~partial);
  if (access_partial(detail) && !partial) access_send_flit(access);
  uint32_t count = count_sectors(sectors);
  access_send_write(access, (Request){.line = line,
                                      .kind = REQUEST_WRITE,
                                      .sectors = (uint8_t)sectors,
                                      .flits = (uint8_t)(count + (partial != 0)),
                                      .amount = (uint8_t)(partial ? access_amount(detail) : count * SECTOR_BYTES / 4)});
}

// An atomic is done at L2. One that spans several sectors takes a flit more, for its operation.
HOT void access_update_line(L1Access *access, Line line, uint32_t sectors, uint32_t detail) {
  bool returns = access->op->result_count > 0;
  uint32_t count = count_sectors(sectors);
  uint64_t request = access_send_write(access, (Request){.line = line,
                                                         .kind = access->op->request_kind,
                                                         .sectors = (uint8_t)sectors,
                                                         .flits = (uint8_t)(count + (count > 1)),
                                                         .amount = (uint8_t)access_amount(detail),
                                                         .returns = returns});
  if (returns) access_await(access, request, RING_WRITES);
}

// Words for each line of an access on this path.
HOT uint32_t path_stride(Path path) { return path == PATH_STORE ? 2 : 1; }

// Where the lines of an instruction's accesses count from. Each warp slot of the GPU has local memory of its own.
HOT Line sm_first_line(const Sm *sm, const Warp *warp, const Op *op) {
  const SmLayout *layout = &sm->setup->layout;
  if (USUALLY(!op->is_local)) return warp->first_line;
  return layout->first_local_line + (Line)(sm->number * layout->warp_slots + warp->slot) * layout->local_lines;
}

// Takes the lines that `words` names through L1, from `start` on.
HOT L1Access l1_access(Sm *sm, const Warp *warp, const Op *op, Path path, const uint32_t *words, Cycle now,
                       Fine start) {
  Worker *worker = sm->worker;
  uint32_t lines = access_lines(*words);
  Line first_line = sm_first_line(sm, warp, op);
  L1Access access = {.sm = sm, .op = op, .now = now, .start = start, .load = pending_next_entry(&sm->pending)};
  assert(lines <= INSTRUCTION_LINE_LIMIT);
  link_reserve(&sm->link, worker->arena, lines);
  (void)VECTOR_ROOM(worker->arena, sm->pending.awaited, lines * LINE_SECTORS);
  uint32_t shift = warp->line_shift;
  for (uint32_t i = 0; i < lines; i++) {
    Line line = first_line + access_line_at(words, path_stride(path), i, shift);
    uint32_t sectors = access_sectors_at(words, path_stride(path), i);
    access.sectors += count_sectors(sectors);
    if (path == PATH_LOAD)
      access_load_line(&access, line, sectors);
    else if (op->request_kind == REQUEST_WRITE)
      access_store_line(&access, line, sectors, access_detail_at(words, i));
    else
      access_update_line(&access, line, sectors, access_detail_at(words, i));
  }
  *(path == PATH_LOAD ? &worker->counters.l1_load_sectors : &worker->counters.l1_store_sectors) += access.sectors;
  return access;
}
