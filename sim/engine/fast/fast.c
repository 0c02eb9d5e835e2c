// A round as a sequence of windows. Nothing reaches an SM from outside sooner than the shortest trip to L2, the
// replacement of a block, or a signal within a block cluster. So each SM runs alone for that long; then L2 serves the
// window's requests in time order, and the blocks that have ended are replaced. The invariant: a time that is not known
// yet is later than the window's end. So a window's length changes no result.
#include "sim/engine/fast/fast.h"

#include "sim/engine/fast/direct.h"
#include "sim/engine/fast/pick.h"
#include "sim/engine/fast/window.h"

static bool host_has_avx2(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

static Cycle window_length(const Gpu *gpu, FastOptions options) {
  Cycle exact = min64(gpu->crossbar.nearest_latency, (Cycle)gpu->machine->block_turnover_latency);
  if (gpu->setup.layout.has_block_clusters) exact = min64(exact, (Cycle)gpu->machine->block_cluster_latency);
  return min64(min64(exact, WINDOW_LIMIT), options.window ? options.window : WINDOW_LIMIT);
}

static void create_sms(Window *window, const Columns *columns) {
  Gpu *gpu = window->gpu;
  window->tables = bulk_take(&gpu->round_memory, gpu->sm_count, sizeof *window->tables);
  window->departed = arena_resize(&gpu->round_arena, NULL, gpu->sm_count, sizeof *window->departed);
  window->agendas = arena_resize(&gpu->round_arena, NULL, gpu->sm_count, sizeof *window->agendas);
  window->due_sms = arena_resize(&gpu->round_arena, NULL, gpu->sm_count, sizeof *window->due_sms);
  for (uint32_t i = 0; i < gpu->sm_count; i++) {
    table_create(&window->tables[i], window->shape, columns, gpu->now);
    window->agendas[i] = (Agenda){NEVER, NEVER};
  }
}

static void take_notices(Window *window) {
  Gpu *gpu = window->gpu;
  for (size_t i = 0; i < gpu->notices.count; i++) {
    Agenda *agenda = &window->agendas[gpu->notices.items[i].sm];
    agenda->cycle = min64(agenda->cycle, gpu->notices.items[i].cycle);
  }
  gpu->notices.count = 0;
}

// The cycles in which nothing happens anywhere are skipped.
static Cycle next_event(const Window *window) {
  Cycle next = dispatch_next_event(window->gpu);
  for (uint32_t i = 0; i < window->gpu->sm_count; i++)
    next = min64(next, min64(window->agendas[i].cycle, window->agendas[i].departure));
  return next;
}

RoundEnd fast_run_round(Gpu *gpu, FastOptions options, bool custom_policy) {
  Window window = {.gpu = gpu};
  window.is_direct = direct_is_needed(gpu->machine);
  void (*run_window)(Window *) = host_has_avx2() && !options.portable ? window_run_avx2 : window_run;
  Cycle length = window_length(gpu, options);
  Columns columns;
  table_lay_out(&window.shape, &window.map, &columns, &gpu->setup, options.table_ports);
  window.shape.goes_by_place = !custom_policy && !window.is_direct && !window.shape.lacks_columns &&
                               policy_keeps_places(gpu->setup.config.issue.policy);
  create_sms(&window, &columns);
  while (gpu->running) {
    clusters_deliver_messages(gpu);
    take_notices(&window);
    window.start = next_event(&window);
    if (window.start >= NEVER && deadlock_release_missed_phases(gpu)) continue;
    if (window.start >= NEVER) return ROUND_DEADLOCKED;
    if (window.start > gpu->deadline) return ROUND_PAST_DEADLINE;
    if (gpu_is_stopped(gpu)) return ROUND_STOPPED;
    gpu_take_pauses(gpu, window.start);
    window.end = min64(min64(window.start + length, gpu->deadline + 1), gpu_next_pause(gpu));
    run_window(&window);
    while (dispatch_next_event(gpu) < window.end) dispatch_take_event(gpu);
  }
  return ROUND_FINISHED;
}
