// A window: each SM that has something to do runs alone, and then L2 serves the requests that have left them.
//
// An SM's choice depends on its last issue, and its next issue on that choice, so the host would wait for each. So
// several SMs go in step, and the host works on one while it waits for another.
#include "sim/engine/fast/window.h"

#include "sim/engine/fast/departures.h"
#include "sim/engine/fast/direct.h"
#include "sim/engine/fast/sm_window.h"

enum { RUNNER_LIMIT = 3 };

static void list_due_sms(Window *window) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < window->gpu->sm_count; i++) {
    window->due_sms[count] = i;
    count += min64(window->agendas[i].cycle, window->agendas[i].departure) < window->end;
  }
  window->due_count = count;
  window->begun_count = 0;
}

// The host fetches the SMs that begin next.
static Lookahead prefetch_due_sms(const Window *window) {
  uint32_t next = window->due_sms[min32(window->begun_count + RUNNER_LIMIT - 1, window->due_count - 1)];
  uint32_t later = window->due_sms[min32(window->begun_count + 2 * RUNNER_LIMIT - 1, window->due_count - 1)];
  prefetch_bytes(window->gpu->sms.items[later], sizeof(Sm));
  return prefetch_sm(window->gpu->sms.items[next], &window->tables[next], window->shape);
}

// Gives the runner the next SM that issues in this window. Returns false if there is none.
APART bool begin_next_sm(Window *window, Runner *runner) {
  while (window->begun_count < window->due_count) {
    uint32_t number = window->due_sms[window->begun_count++];
    Sm *sm = window->gpu->sms.items[number];
    Lookahead ahead = prefetch_due_sms(window);
    if (window->agendas[number].cycle < window->end) {
      *runner = (Runner){.sm = sm, .table = &window->tables[number], .ahead = ahead, .scheduler = sm->schedulers};
      open_window(window, runner);
      if (!window->is_direct) return true;
      direct_run_window(window, sm);
    }
    collect_departures(window, sm);
  }
  return false;
}

APART bool replace_sm(Window *window, Runner *runner) {
  close_window(window, runner);
  collect_departures(window, runner->sm);
  return begin_next_sm(window, runner);
}

HOT void run_sms(Window *window, SmRun run) {
  Runner runners[RUNNER_LIMIT];
  Runner *end = runners;
  while (end < runners + RUNNER_LIMIT && begin_next_sm(window, end)) end++;
  while (end > runners) {
    for (Runner *runner = runners; runner < end; runner++) {
      look_ahead(turn_to(&run, runner), runner, end == runners + 1);
      prefetch_step(&runner->ahead);
    }
    for (Runner *runner = runners; runner < end;)
      if (USUALLY(take_step(turn_to(&run, runner), runner)) || replace_sm(window, runner))
        runner++;
      else
        *runner = *--end;
  }
}

// The compiler makes a copy of the loop for each use of this, in which what it sets is a constant.
HOT SmRun usual_run(const Window *window, uint32_t dispatch_width, uint32_t group_shift) {
  SmRun run = sm_run(window);
  run.is_usual = true;
  run.config.period = 1;
  run.config.has_hooks = false;
  run.config.dispatch_width = dispatch_width;
  run.config.order_length = (uint32_t)GROUP_CELLS << group_shift;
  run.shape.group_shift = group_shift;
  run.shape.goes_by_place = true;
  run.shape.lacks_columns = false;
  return run;
}

APART void run_single_issue_of_16(Window *window) { run_sms(window, usual_run(window, 1, 0)); }
APART void run_single_issue_of_32(Window *window) { run_sms(window, usual_run(window, 1, 1)); }
APART void run_single_issue_of_64(Window *window) { run_sms(window, usual_run(window, 1, 2)); }
APART void run_dual_issue_of_16(Window *window) { run_sms(window, usual_run(window, 2, 0)); }
APART void run_dual_issue_of_32(Window *window) { run_sms(window, usual_run(window, 2, 1)); }
APART void run_dual_issue_of_64(Window *window) { run_sms(window, usual_run(window, 2, 2)); }
APART void run_any(Window *window) { run_sms(window, sm_run(window)); }

typedef void Loop(Window *window);

static Loop *choose_loop(const IssueConfig *config, TableShape shape) {
#if defined(__AVX2__) && !defined(__SANITIZE_ADDRESS__) // each copy takes seconds to compile
  static Loop *const loops[2][3] = {{run_single_issue_of_16, run_single_issue_of_32, run_single_issue_of_64},
                                    {run_dual_issue_of_16, run_dual_issue_of_32, run_dual_issue_of_64}};
#else
  static Loop *const loops[1][1] = {{run_single_issue_of_16}};
#endif
  bool is_usual = config->period == 1 && !config->has_hooks && shape.goes_by_place &&
                  config->dispatch_width <= LENGTH(loops) && shape.group_shift < LENGTH(*loops);
  return is_usual ? loops[config->dispatch_width - 1][shape.group_shift] : run_any;
}

void window_run(Window *window) {
  list_due_sms(window);
  choose_loop(&window->gpu->setup.config.issue, window->shape)(window);
  if (window->departures.count) serve_departures(window);
}
