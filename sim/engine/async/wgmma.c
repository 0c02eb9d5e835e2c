#include "sim/engine/async/wgmma.h"

#include "sim/engine/async/events.h"
#include "sim/engine/async/units.h"

static void enter_queue(Sm *sm, Scheduler *scheduler, Fine start) {
  WgmmaQueue *queue = &sm->async->wgmma[scheduler->number];
  assert(sm_machine(sm)->wgmma_queue <= WGMMA_QUEUE_LIMIT);
  queue->starts[queue->oldest] = start;
  queue->oldest = next_in_ring(queue->oldest, (uint32_t)sm_machine(sm)->wgmma_queue);
  *scheduler->ports[PORT_WGMMA_QUEUE] = queue->starts[queue->oldest];
}

static Fine read_time(const Sm *sm, uint32_t bytes) { return bytes * sm_ldst_config(sm)->wavefront_time / LINE_BYTES; }

// A product books the data path for its operands, but does not wait for its turn. So only other users are delayed.
void wgmma_handle_start(Sm *sm, const AsyncEvent *event, Cycle now) {
  Fine duration = read_time(sm, (uint32_t)event->bytes);
  Fine end = book(&sm->ldst.data_path_free, fine(now), duration) + duration;
  sm->worker->data_path_busy += duration;
  wait_extend(&sm->residency.blocks[event->block_slot].warps_done, wait_at(cycle_after(end)));
}

static bool uses_register_file(const Op *op) { return port_is_arithmetic(op->port) && op->port != UNIT_uniform; }

Cycle wgmma_register_wait(Sm *sm, const Scheduler *scheduler, const Warp *warp, const Op *op, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  WgmmaQueue *queue = &sm->async->wgmma[scheduler->number];
  Cycle next = now + config->period;
  if (!uses_register_file(op)) return 0;
  if (now != queue->turn + config->period) {
    queue->turn = now;
    if (warp->op && scheduler_issue_cycle(scheduler, config, warp) <= next) return 0;
  }
  return max64(next_tick(config, queue->turn + (Cycle)sm_machine(sm)->wgmma_register_interval), next) - next;
}

// The tensor cores read side by side, so each gets only its share of the data path. A product holds its core for that
// long, or for its multiply-adds.
void wgmma_issue(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  uint32_t bytes = async_instruction(sm, warp, op)->amount;
  uint32_t copies = sm->setup->config.copies[op->wgmma_pipe];
  uint32_t cores = sm->setup->config.units[op->wgmma_pipe] / copies; // behind the port
  Fine reading = read_time(sm, bytes) * copies;
  Fine held = max64(max64(op->port_time, reading), fine((Cycle)sm_machine(sm)->wgmma_interval) / cores);
  Fine start = book(scheduler->ports[op->wgmma_pipe], fine(now), held);
  enter_queue(sm, scheduler, start);
  scheduler->wgmma_end = cycle_of(start + held);
  AsyncEvent event = event_for_block(sm, warp->block_slot, EVENT_WGMMA_START);
  event.bytes = (int32_t)bytes;
  event_send(sm, event, OWN_RANK, cycle_of(start) + 1);

  Cycle ready = cycle_after(start + op->port_time * cores) + wait_cycle(op->latency);
  warp_write_loaded(warp, op, ready);
  warp->done = max64(warp->done, max64(ready, cycle_after(start + held)));
  sm->worker->counters.wgmma_instructions++;
  sm->worker->counters.shared_wavefronts += divide_up(bytes, LINE_BYTES);
}
