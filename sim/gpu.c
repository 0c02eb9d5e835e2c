// A round is a sequence of windows. Nothing reaches an SM from outside sooner than a window after its cause, so each
// SM runs alone for that long; then L2 serves the window's requests in time order, and ended blocks are replaced.
// The invariant: a time that is not yet known is later than the window's end. So the window's length changes no result.
#include "sim/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { CACHED_SMS = 8 }; // so many fit in the host's cache together

void gpu_create(Gpu *gpu) {
  const Machine *machine = gpu->machine;
  Chip *chip = &gpu->chip;
  chip->machine = machine;
  chip->arena = &gpu->round_arena;
  chip->run_arena = &gpu->arena;
  chip->counters = &gpu->result->counters;
  chip->policy = policy_functions[machine->policy];
  chip->tick_mask = (Cycle)machine->issue_period - 1;
  wiring_create(&chip->wiring, machine);
  crossbar_create(&gpu->crossbar, &gpu->arena, machine, chip->counters);
  gpu->window = min64(min64(gpu->crossbar.nearest_latency, (Cycle)machine->block_turnover_latency), WINDOW_LIMIT);
  if (gpu->options->window) gpu->window = min64(gpu->window, gpu->options->window);
}

static Cycle next_event(const Gpu *gpu) {
  Cycle next = NEVER;
  for (uint32_t i = 0; i < gpu->busy_sms; i++) {
    const Sm *sm = gpu->sms.items[i];
    next = min64(next, sm->next_cycle);
    if (sm->outbox.served < sm->outbox.requests.count)
      next = min64(next, sm->outbox.requests.items[sm->outbox.served].cycle);
  }
  for (size_t i = 0; i < gpu->chip.ends.count; i++) next = min64(next, gpu->chip.ends.items[i].cycle);
  return next;
}

static void run_sms(Gpu *gpu) {
  Sm **sms = gpu->sms.items;
  for (uint32_t i = 0; i < gpu->busy_sms; i++) {
    if (gpu->busy_sms > CACHED_SMS && i + 1 < gpu->busy_sms && sms[i + 1]->next_cycle < gpu->chip.window_end)
      sm_prefetch(sms[i + 1]);
    if (sms[i]->next_cycle < gpu->chip.window_end) sm_run_window(sms[i]);
  }
}

// A counting sort by cycle. Ties go to the lower SM.
static void sort_arrivals(Gpu *gpu) {
  Cycle start = gpu->chip.window_start, end = gpu->chip.window_end, last = 0;
  uint32_t places[WINDOW_LIMIT + 1];
  memset(places, 0, (end - start + 1) * sizeof *places);
  for (uint32_t i = 0; i < gpu->busy_sms; i++) {
    const Outbox *outbox = &gpu->sms.items[i]->outbox;
    for (size_t r = outbox->served; r < outbox->requests.count && outbox->requests.items[r].cycle < end; r++) {
      last = max64(last, outbox->requests.items[r].cycle - start + 1);
      places[outbox->requests.items[r].cycle - start + 1]++;
    }
  }
  for (Cycle i = 0; i < last; i++) places[i + 1] += places[i];
  gpu->arrivals.count = 0;
  if (!last) return;
  Arrival *arrivals = VECTOR_ADD(&gpu->arena, gpu->arrivals, places[last]);
  for (uint32_t i = 0; i < gpu->busy_sms; i++) {
    Sm *sm = gpu->sms.items[i];
    Outbox *outbox = &sm->outbox;
    // No answer is sooner than this.
    if (outbox->served < outbox->requests.count)
      sm->next_cycle =
          min64(sm->next_cycle, outbox->requests.items[outbox->served].cycle + gpu->crossbar.nearest_latency);
    for (; outbox->served < outbox->requests.count && outbox->requests.items[outbox->served].cycle < end;
         outbox->served++) {
      Request *request = &outbox->requests.items[outbox->served];
      arrivals[places[request->cycle - start]++] = (Arrival){request, sm->cluster};
    }
  }
}

static void serve_requests(Gpu *gpu) {
  sort_arrivals(gpu);
  crossbar_serve(&gpu->crossbar, gpu->arrivals.items, gpu->arrivals.count);
}

static int latest_first(const void *left, const void *right) {
  const BlockEnd *a = left, *b = right;
  if (a->cycle != b->cycle) return a->cycle < b->cycle ? 1 : -1;
  return (int)(b->sm * WARP_LIMIT + b->block_slot) - (int)(a->sm * WARP_LIMIT + a->block_slot);
}

static void replace_blocks(Gpu *gpu) {
  Chip *chip = &gpu->chip;
  size_t count = chip->ends.count, kept = count;
  if (count > 1) qsort(chip->ends.items, count, sizeof *chip->ends.items, latest_first);
  for (; kept && chip->ends.items[kept - 1].cycle < chip->window_end; kept--)
    dispatch_replace(gpu, chip->ends.items[kept - 1]);
  // A block with no instructions has ended as soon as it is placed.
  for (size_t i = count; i < chip->ends.count; i++) chip->ends.items[kept++] = chip->ends.items[i];
  chip->ends.count = kept;
}

static bool fail(Gpu *gpu, Reason reason) {
  gpu->result->status = STATUS_FAILED;
  gpu->result->reason = reason;
  return false;
}

static bool fail_budget(Gpu *gpu) {
  error_format(&gpu->result->why, "the run had not ended after max_cycles = %lld cycles",
               (long long)gpu->machine->max_cycles);
  return fail(gpu, REASON_MAX_CYCLES);
}

static bool fail_deadlock(Gpu *gpu) {
  error_format(&gpu->result->why, "nothing can happen after cycle %llu", (unsigned long long)gpu->chip.window_end);
  for (uint32_t i = 0; i < gpu->busy_sms; i++)
    for (uint32_t slot = 0; slot < gpu->chip.warp_slots; slot++) {
      const Sm *sm = gpu->sms.items[i];
      if (!sm->warps[slot].op) continue;
      error_append(&gpu->result->why, ": warp %u of block %u on SM %u awaits %s", sm->notes[slot].number,
                   sm->blocks[sm->warps[slot].block_slot].number, i,
                   set_has(&sm->at_barrier, slot) ? "a barrier" : "a load");
      return fail(gpu, REASON_DEADLOCK);
    }
  return fail(gpu, REASON_DEADLOCK);
}

bool gpu_run_round(Gpu *gpu) {
  dispatch_begin_round(gpu);
  while (gpu->running) {
    Cycle start = next_event(gpu);
    if (start >= NEVER) return fail_deadlock(gpu);
    if (start > gpu->deadline) return fail_budget(gpu);
    if ((gpu->stopped = gpu->options->stop && atomic_load(gpu->options->stop))) return false;
    gpu->chip.window_start = start;
    gpu->chip.window_end = start + gpu->window;
    run_sms(gpu);
    serve_requests(gpu);
    replace_blocks(gpu);
  }
  return gpu->now <= gpu->deadline || fail_budget(gpu);
}
