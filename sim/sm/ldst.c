// The load/store unit. An instruction waits in its scheduler's queue for that scheduler's address lanes, for L1's tags
// if it is global or local, and for the one data path that shared memory, L1 and shuffles have in common.
// All of that is booked when it issues, except that a load whose data are not in L1 yet takes the data path when they
// are. Until then its result is marked as pending.
#include "sim/sm/sm.h"
#include "sim/workload/access.h"

static const uint32_t *next_access(Sm *sm, uint32_t slot, const Instruction *instruction, uint32_t *scratch) {
  Warp *warp = &sm->warps[slot];
  const Kernel *kernel = launch_of(sm, warp)->plan.kernel;
  if (kernel->generator)
    return generator_access(kernel->generator, instruction, sm->blocks[warp->block_slot].number, sm->notes[slot].number,
                            sm->notes[slot].trips, scratch);
  const uint32_t *access = warp->access;
  warp->access += 1 + access_lines(*access) * access_stride(instruction->kind);
  __builtin_prefetch(warp->access + HOST_LINE_BYTES / sizeof *access);
  return access;
}

void ldst_prefetch(const Sm *sm, const Warp *warp) {
  if (warp->access && access_lines(*warp->access)) l1_prefetch(&sm->l1, access_line(warp->access[1], warp->line_shift));
}

// The cycles that the tags take: the most lines in one bank. Fewer banks than L1_TAG_BANKS are those joined.
static uint32_t tag_cycles(const Sm *sm, const uint32_t *access, uint32_t stride, uint32_t shift) {
  uint32_t banks = (uint32_t)sm->chip->machine->l1_tags_per_clock, lines = access_lines(*access++), loads = 0, most = 0;
  if (lines <= 1) return 1;
  for (uint32_t i = 0; i < lines; i++, access += stride) {
    l1_prefetch(&sm->l1, access_line(*access, shift));
    loads += 1U << l1_tag_bank(access_line(*access, shift)) * banks / L1_TAG_BANKS * 8;
  }
  for (; loads; loads >>= 8) most = max32(most, loads & 0xff);
  return most;
}

// Returns when the instruction's turn comes.
static Fine use_data_path(Sm *sm, Warp *warp, Cycle now, Fine duration) {
  Fine turn = book(&sm->data_free, fine(now), duration);
  sm->chip->data_busy += duration;
  warp->done = max64(warp->done, cycle_after(sm->data_free));
  return turn;
}

// A latency includes one pass through the banks.
static Cycle replay_cycles(const Wiring *wiring, uint32_t wavefronts) {
  return max64((wavefronts - 1) * (Cycle)wiring->machine->wavefront_latency,
               cycle_of((wavefronts - 1) * wiring->wavefront_time));
}

static bool is_timed_load(const Op *op) { return op->kind == CLASS_GLOBAL_LOAD && op->target == TARGET_GENERAL; }

// `pending` is added to the result's count of loads on their way. Only a group of copies has more than one, and it is
// ready when the last of them is.
static inline void write_result(Warp *warp, const Op *op, Cycle ready, Stamp pending) {
  Stamp *result = &warp->registers[op->result], known = stamp(ready, 0) | (op->latency & 0xff);
  if (op->target != TARGET_SINK || op->host == PORT_LOAD_CREDIT) warp->done = max64(warp->done, ready);
  if (op->host == PORT_LOAD_CREDIT) warp->loads_done = max64(warp->loads_done, ready);
  for (uint32_t i = 0; op->target != TARGET_SINK && i < op->result_count; i++)
    result[i] = (result[i] & -STAMP_PENDING) + pending + max64(result[i] % STAMP_PENDING, known);
}

// Each of the two returns when the instruction leaves its scheduler's queue.
static Cycle issue_shared(Sm *sm, Warp *warp, const Op *op, const uint32_t *access, Cycle now, Fine addressed) {
  const Wiring *wiring = &sm->chip->wiring;
  uint32_t wavefronts = access ? max32(access_wavefronts(*access), 1) : 1;
  Fine turn = use_data_path(sm, warp, now, access ? wavefronts * wiring->wavefront_time : wiring->shuffle_time);
  Cycle start = cycle_of(max64(addressed, turn));
  if (access) sm->chip->counters->shared_wavefronts += access_wavefronts(*access);
  warp->queue_done = start + wavefronts - 1;
  write_result(warp, op, start + replay_cycles(wiring, wavefronts) + stamp_cycle(op->latency), 0);
  return start;
}

static Cycle issue_global(Sm *sm, uint32_t slot, const Op *op, const Instruction *instruction, const uint32_t *access,
                          Cycle now, Fine addressed) {
  Chip *chip = sm->chip;
  Warp *warp = &sm->warps[slot];
  uint32_t wavefronts = max32(access_wavefronts(*access), 1),
           tags = tag_cycles(sm, access, access_stride(op->kind), warp->line_shift);
  // Requests that cannot leave back up into the tags.
  Fine slack = fine((Cycle)chip->machine->l1_miss_queue);
  Fine looked_up = book(&sm->tag_free, max64(fine(now) + slack, sm->out_free) - slack, fine(tags));
  chip->tag_busy += fine(tags);
  Cycle start = cycle_of(max64(addressed, looked_up));
  Miss *miss = VECTOR_ADD(chip->run_arena, sm->misses, 1); // taken back if it hits
  *miss = (Miss){.op = op, .slot = (uint16_t)slot, .wavefronts = (uint8_t)wavefronts};
  misses_access(sm, miss, instruction, access, now, fine(start));
  bool misses = miss->unknown || miss->arrival > now;
  if (!misses) start = max64(start, cycle_of(use_data_path(sm, warp, now, wavefronts * chip->wiring.wavefront_time)));
  Cycle ready = miss->earliest = start + tags - 1 + replay_cycles(&chip->wiring, wavefronts) + stamp_cycle(op->latency);
  warp->queue_done = start + tags - 1;
  warp->done = max64(warp->done, cycle_after(sm->tag_free));
  warp->unanswered += misses;
  write_result(warp, op, ready, misses ? STAMP_PENDING : 0);
  sm->misses.count -= !misses;
  if (misses) misses_expect_newest(sm);
  if (is_timed_load(op) && step_lanes(*warp->step)) {
    chip->counters->loads++;
    chip->counters->load_cycles += ready - now;
  }
  return start;
}

void ldst_issue(Sm *sm, Scheduler *scheduler, uint32_t slot, const Op *op, Cycle now) {
  const Wiring *wiring = &sm->chip->wiring;
  Warp *warp = &sm->warps[slot];
  const Instruction *instruction = &launch_of(sm, warp)->plan.kernel->instructions[step_index(*warp->step)];
  uint32_t scratch[ACCESS_WORD_LIMIT];
  const uint32_t *access = op->kind == CLASS_SHUFFLE ? NULL : next_access(sm, slot, instruction, scratch);
  Fine addressed = max64(book(&scheduler->address_free, fine(now), wiring->address_time),
                         book(&warp->address_free, fine(now), fine((Cycle)wiring->machine->ldst_warp_interval)));
  addressed = max64(addressed, fine(scheduler->queue_clear));
  warp->done = max64(warp->done, cycle_after(max64(addressed + 1, scheduler->address_free)));
  Cycle leaves = op->kind >= CLASS_GLOBAL_LOAD ? issue_global(sm, slot, op, instruction, access, now, addressed)
                                               : issue_shared(sm, warp, op, access, now, addressed);
  // The queue has room again when the instruction that entered ldst_queue places ago has left it.
  scheduler->queue[scheduler->queue_head++] = scheduler->queue_clear = leaves;
  if (scheduler->queue_head == wiring->machine->ldst_queue) scheduler->queue_head = 0;
  *scheduler->ports[PORT_QUEUE] = fine(scheduler->queue[scheduler->queue_head]);
}

static void return_miss(Sm *sm, const Miss *miss, Cycle now) {
  Chip *chip = sm->chip;
  Warp *warp = &sm->warps[miss->slot];
  Cycle turn = cycle_of(use_data_path(sm, warp, now, miss->wavefronts * chip->wiring.wavefront_time));
  Cycle ready = max64(miss->earliest, turn + cycle_of((miss->wavefronts - 1U) * chip->wiring.wavefront_time));
  if (is_timed_load(miss->op)) chip->counters->load_cycles += ready - miss->earliest;
  write_result(warp, miss->op, ready, -STAMP_PENDING);
  if (!--warp->unanswered && !warp->op) sm_finish_warp(sm, miss->slot);
  if (!set_has(&sm->awaiting, miss->slot)) return;
  set_remove(&sm->awaiting, miss->slot);
  sm_schedule(sm, miss->slot);
}

void ldst_return(Sm *sm, Cycle now) {
  uint32_t *first = &sm->chip->first_return[now - sm->chip->window_start];
  while (*first) {
    Miss *miss = &sm->misses.items[*first - 1];
    return_miss(sm, miss, now);
    miss->op = NULL;
    *first = miss->next;
  }
}
