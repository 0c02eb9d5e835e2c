#include "sim/engine/async/tma.h"

#include "sim/engine/async/events.h"
#include "sim/engine/async/units.h"
#include "sim/engine/sm/ldst.h"

// The part of a copy's row that lies in one line.
typedef struct {
  Line line;
  uint32_t first_byte;
  uint32_t bytes;
} Piece;

static bool is_load(const BulkCopy *copy) { return copy->op->kind == CLASS_BULK_LOAD; }
static RingName ring_of(const BulkCopy *copy) { return is_load(copy) ? RING_TMA_READS : RING_WRITES; }
static size_t queue_length(const Tma *tma) { return tma->queue.count - tma->finished; }

static bool goes_to_own_block(const Sm *sm, const AsyncEvent *paid) {
  return !paid->ranks || paid->ranks >> async_block(sm, paid->block_slot)->cluster.rank & 1;
}

void tma_begin_round(Sm *sm, Bulk *run_memory) {
  const Machine *machine = sm_machine(sm);
  sm->async->tma.line_time = fine_duration(machine->tma_line_interval, machine->l2_clock_mhz / machine->clock_mhz);
  if (!sm->link.tma_reads.answers)
    ring_create(&sm->link.tma_reads, run_memory, (uint32_t)machine->tma_lines_in_flight, TMA_STEP_LINES);
}

// The next step comes when the TMA and the link are free, and the first copy has its turn and a credit.
static void plan_step(Sm *sm, Cycle now) {
  const Tma *tma = &sm->async->tma;
  const BulkCopy *copy = &tma->queue.items[tma->finished];
  const RequestRing *ring = link_ring(&sm->link, ring_of(copy));
  uint32_t entry = event_open(sm, event_for_block(sm, copy->warp->block_slot, EVENT_TMA_STEP));
  if (ring->sent >= ring->limit) event_await_answer(sm, entry, ring_of(copy), ring->sent - ring->limit);
  event_close(sm, entry, max64(max64(now + 1, copy->earliest), cycle_of(max64(tma->free, sm->link.out_free))));
}

// When the TMA has the copy's tensor map. A written kernel has it from the start, as it has its code.
static Cycle map_ready(Sm *sm, const Warp *warp, const Op *op, Cycle now) {
  const Launch *launch = sm_block_of(sm, warp)->launch;
  if (!(async_instruction(sm, warp, op)->flags & FLAG_TENSOR_MAP) || launch->plan.kernel->generator) return now;
  TensorMap *map = op->kind == CLASS_BULK_LOAD ? &sm->async->tma.load_map : &sm->async->tma.store_map;
  if (map->application != launch->application || map->launches_seen != launch->number + 1)
    *map = (TensorMap){launch->application, launch->number + 1, now + (Cycle)sm_machine(sm)->tensor_map_latency};
  return max64(now, map->ready);
}

static void take_next_box(BulkCopy *copy) {
  if (!copy->boxes_left) return;
  copy->box = *copy->next_box++;
  copy->boxes_left--;
}

static void drop_finished(Tma *tma) {
  size_t length = queue_length(tma);
  if (tma->finished <= length) return;
  memmove(tma->queue.items, tma->queue.items + tma->finished, length * sizeof(BulkCopy));
  tma->queue.count = length;
  tma->finished = 0;
}

void tma_issue(Sm *sm, Warp *warp, const Op *op, const CopyWords *words, Cycle now) {
  Tma *tma = &sm->async->tma;
  if (!words->bytes && !words->box_count) return;
  BulkCopy copy = {.warp = warp,
                   .op = op,
                   .earliest = map_ready(sm, warp, op, now) + (Cycle)sm_machine(sm)->tma_latency,
                   .paid = event_for_block(sm, warp->block_slot, EVENT_COPY_READ),
                   .boxes_left = words->box_count,
                   .next_box = words->boxes};
  take_next_box(&copy);
  copy.paid.mbarrier = words->mbarrier;
  copy.paid.bytes = (int32_t)words->bytes;
  copy.paid.ranks = words->ranks;
  if (is_load(&copy) && words->mbarrier != NO_MBARRIER && goes_to_own_block(sm, &copy.paid))
    mbarrier_note_load(sm, warp->block_slot, words->mbarrier);
  wait_expect(&sm_block_of(sm, warp)->warps_done, 1);
  if (op->result_count) wait_expect(&warp->registers[op->first_result], 1);
  drop_finished(tma);
  *VECTOR_ADD(sm->async->arena, tma->queue, 1) = copy;
  if (queue_length(tma) == 1) plan_step(sm, now);
}

void tma_hold_if_full(Sm *sm, Warp *warp) {
  Tma *tma = &sm->async->tma;
  if (!warp->op || queue_length(tma) <= (size_t)sm_machine(sm)->tma_queue) return;
  BulkCopy *newest = &tma->queue.items[tma->queue.count - 1];
  if (newest->warp != warp) return; // the issue had no lanes
  newest->holds_warp = true;
  warp_hold(warp);
}

static Piece take_piece(BulkCopy *copy) {
  CopyBox *box = &copy->box;
  uint64_t address = box_address(box) + copy->row_done;
  Piece piece = {.line = copy->warp->first_line + address / LINE_BYTES, .first_byte = address % LINE_BYTES};
  piece.bytes = min32(box->row_bytes - copy->row_done, LINE_BYTES - piece.first_byte);
  copy->row_done += piece.bytes;
  if (copy->row_done < box->row_bytes) return piece;
  uint64_t next_row = box_address(box) + box->pitch;
  box->address_low = (uint32_t)next_row;
  box->address_high = (uint32_t)(next_row >> 32);
  copy->row_done = 0;
  if (!--box->rows) take_next_box(copy);
  return piece;
}

static uint32_t sectors_of(Piece piece) { return sectors_of_bytes(piece.first_byte, piece.bytes); }

static void send_read(Sm *sm, const BulkCopy *copy, Piece piece, Fine start) {
  uint32_t sectors = sectors_of(piece);
  uint64_t request = link_send_read(&sm->link, RING_TMA_READS, start, piece.line, sectors);
  event_await_answer(sm, copy->entry, RING_TMA_READS, request);
  sm->worker->link_flits++;
  sm->worker->counters.tma_read_sectors += count_sectors(sectors);
}

// As for any store, sectors that are written only in part need one more flit.
static void send_write(Sm *sm, Piece piece, Fine start) {
  uint32_t sectors = sectors_of(piece);
  uint32_t flits = count_sectors(sectors) + (piece.bytes < count_sectors(sectors) * SECTOR_BYTES);
  link_send_write(&sm->link, start,
                  (Request){.line = piece.line,
                            .kind = REQUEST_WRITE,
                            .sectors = (uint8_t)sectors,
                            .flits = (uint8_t)flits,
                            .amount = (uint8_t)(piece.bytes / 4)});
  sm->worker->link_flits += flits;
}

static void begin_copy(Sm *sm, BulkCopy *copy, Cycle now) {
  copy->has_begun = true;
  copy->least_end = max64(sm->async->tma.free, fine(now)) + fine((Cycle)sm_machine(sm)->tma_copy_interval);
  if (is_load(copy)) copy->entry = event_open(sm, copy->paid);
}

static void send_lines(Sm *sm, BulkCopy *copy, Cycle now) {
  Tma *tma = &sm->async->tma;
  link_reserve(&sm->link, sm->worker->arena, TMA_STEP_LINES);
  for (uint32_t i = 0; i < TMA_STEP_LINES && copy->box.rows; i++) {
    Piece piece = take_piece(copy);
    Fine start = book(&tma->free, fine(now), tma->line_time);
    if (is_load(copy))
      send_read(sm, copy, piece, start);
    else
      send_write(sm, piece, start);
  }
  // Warps share the credits for writes. The next one may have come back long ago, but it is theirs only from now.
  ldst_update_credit(sm_issue_config(sm), &sm->link.writes);
  sm->link.writes.credit = max64(sm->link.writes.credit, fine(now));
}

static void finish_store(Sm *sm, const BulkCopy *copy, Cycle sent) {
  sm->worker->counters.tma_store_bytes += (uint64_t)copy->paid.bytes;
  Cycle read = sent + (Cycle)sm_machine(sm)->shared_latency;
  if (copy->op->result_count) {
    wait_signal(&copy->warp->registers[copy->op->first_result], wait_until(read, STALL_memory));
    sm_wake_warp(sm, copy->warp);
  }
  sm_finish_for_block(sm, copy->warp->block_slot, sent + sm_ldst_config(sm)->store_drain_latency);
}

// The first copy leaves. If another thereby moves up among the first tma_queue, its warp may go on.
static void leave_queue(Sm *sm, Cycle now) {
  Tma *tma = &sm->async->tma;
  size_t room = (size_t)sm_machine(sm)->tma_queue;
  tma->finished++;
  if (queue_length(tma) < room) return;
  const BulkCopy *admitted = &tma->queue.items[tma->finished + room - 1];
  if (admitted->holds_warp) sm_release_warp(sm, admitted->warp, wait_until(now + 1, STALL_memory_queue));
}

void tma_handle_step(Sm *sm, Cycle now) {
  Tma *tma = &sm->async->tma;
  BulkCopy *copy = &tma->queue.items[tma->finished];
  if (!copy->has_begun) begin_copy(sm, copy, now);
  send_lines(sm, copy, now);
  if (!copy->box.rows) {
    tma->free = max64(tma->free, copy->least_end);
    Cycle sent = max64(now + 1, cycle_after(max64(sm->link.out_free, sm->link.return_free)));
    if (is_load(copy))
      event_close(sm, copy->entry, sent);
    else
      finish_store(sm, copy, sent);
    leave_queue(sm, now);
  }
  if (queue_length(tma)) plan_step(sm, now);
}

void tma_handle_data(Sm *sm, const AsyncEvent *event, Cycle now) {
  sm->worker->counters.tma_load_bytes += (uint64_t)event->bytes;
  mbarrier_pay_load(sm, event, now);
}

void tma_handle_read(Sm *sm, const AsyncEvent *event, Cycle now) {
  if (event->mbarrier != NO_MBARRIER) {
    AsyncEvent data = *event;
    data.kind = EVENT_MULTICAST_DATA;
    uint32_t others = event->ranks & ~(1U << async_block(sm, event->block_slot)->cluster.rank);
    for (; others; others &= others - 1) event_send(sm, data, lowest_bit(others), now);
    if (goes_to_own_block(sm, event)) tma_handle_data(sm, event, now);
  }
  sm_finish_for_block(sm, event->block_slot, now);
}
