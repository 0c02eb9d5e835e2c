// Rank 0 shares a batch, and each rank runs every n-th trial of it, where n counts the ranks. Neighbouring trials are
// of one row, so the shares take about equally long. Rank 0 also runs the share of a rank that is lost.
// An answer is the trial's uses, and then the errors of its row.
#include "driver/farm/fit/trials.h"

#include "driver/process/clock.h"
#include "driver/process/parallel.h"
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static const double LOOK_SECONDS = 0.0005; // between looks for a letter
static const double TERMINAL_SECONDS = 0.2, FIRST_LINE_SECONDS = 2, LONGEST_PAUSE_SECONDS = 300;

typedef struct {
  Runner *runner;
  const Batch *batch;
  size_t first; // of its trials, which then follow at steps of the number of ranks
  size_t count;
  atomic_size_t done;
  atomic_flag is_showing; // a thread has the progress line
} Share;

typedef struct {
  Share *share;
  size_t trial;
} Task;

static size_t answer_length(const Runner *runner) { return 1 + runner->measured->metrics.count; }

static double *answer_of(const Runner *runner, const Batch *batch, size_t trial) {
  return batch->answers + trial * answer_length(runner);
}

const double *trials_errors(const Runner *runner, const Batch *batch, size_t trial) {
  return answer_of(runner, batch, trial) + 1;
}

Uses trials_uses(const Runner *runner, const Batch *batch, size_t trial) {
  return (Uses)*answer_of(runner, batch, trial);
}

static void make_point(const Measured *measured, const Machine *machine, Trial trial, SpacePoint *point) {
  const Variables *variables = &measured->space.variables;
  space_point(&measured->space, trial.row, point);
  Machine own = point->point.machine, *changed = &point->point.machine;
  *changed = *machine;
  if (trial.param != TRIAL_UNCHANGED) machine_assign(changed, &machine_params[trial.param], value_of_real(trial.value));
  for (const Variable *variable = variables->items; variable < variables->items + variables->count; variable++)
    if (variable->param && measured_sets(measured, trial.row, variable->param))
      machine_assign(changed, variable->param, machine_get(&own, variable->param));
}

static double error_of(const Measured *measured, const Measurement *item, const Outcome *outcome) {
  double value = value_as_real(outcome_metric(outcome, measured->metrics.items[item->metric]));
  return outcome->result.status == STATUS_OK && !isnan(value) ? measured_error(item, value) : NAN;
}

// A short fit shows nothing. Off a terminal, lines come ever more slowly.
static void show_progress(Runner *runner, size_t done, size_t count) {
  double now = clock_seconds(), elapsed = now - runner->start_seconds;
  if (now < runner->next_seconds) return;
  bool on_terminal = isatty(STDERR_FILENO);
  runner->next_seconds =
      now + (on_terminal ? TERMINAL_SECONDS : fmin(fmax(elapsed / 4, FIRST_LINE_SECONDS), LONGEST_PAUSE_SECONDS));
  runner->line_is_shown = on_terminal;
  fprintf(stderr, "%s%.0f s, %s: %zu/%zu%s", on_terminal ? "\033[?7l\r" : "", elapsed, runner->stage.message, done,
          count, on_terminal ? "\033[K\033[?7h" : "\n");
}

static bool run_task(Arena *arena, void *context, Error *error) {
  (void)arena;
  const Task *task = context;
  Share *share = task->share;
  const Measured *measured = share->runner->measured;
  Trial trial = share->batch->trials.items[task->trial];
  double *answer = answer_of(share->runner, share->batch, task->trial);
  SpacePoint point;
  Outcome outcome;
  make_point(measured, &share->batch->machine, trial, &point);
  bool ran = space_run(&point, NULL, &outcome, error);
  *answer++ = ran ? varied_find_uses(&outcome) : 0;
  for (size_t i = measured->row_starts[trial.row]; ran && i < measured->row_starts[trial.row + 1]; i++)
    *answer++ = error_of(measured, &measured->items.items[i], &outcome);
  outcome_free(&outcome);
  size_t done = ++share->done;
  if (share->runner->ranks->rank || atomic_flag_test_and_set(&share->is_showing)) return ran;
  show_progress(share->runner, done * share->batch->trials.count / share->count, share->batch->trials.count);
  atomic_flag_clear(&share->is_showing);
  return ran;
}

static bool run_share(Runner *runner, Arena *arena, const Batch *batch, int rank, Error *error) {
  size_t step = (size_t)runner->ranks->count;
  Share share = {runner, batch, (size_t)rank, .is_showing = ATOMIC_FLAG_INIT};
  Task *tasks = arena_alloc(arena, batch->trials.count / step + 1, sizeof *tasks);
  for (size_t i = share.first; i < batch->trials.count; i += step) tasks[share.count++] = (Task){&share, i};
  return parallel_for_each_on(runner->threads, tasks, share.count, sizeof *tasks, run_task, error);
}

// An empty batch ends the service.
static void share_batch(const Runner *runner, Arena *arena, Batch *batch) {
  uint64_t count = batch->trials.count;
  ranks_share(runner->ranks, &count, sizeof count);
  if (!count) return;
  if (runner->ranks->rank) (void)VECTOR_ADD(arena, batch->trials, count);
  ranks_share(runner->ranks, &batch->machine, sizeof batch->machine);
  ranks_share(runner->ranks, batch->trials.items, count * sizeof(Trial));
  batch->answers = arena_alloc(arena, count * answer_length(runner), sizeof(double));
}

// A letter starts with a byte that says whether the rank could run its share. If it could not, rank 0 tries.
static void send_answers(const Runner *runner, const Batch *batch, bool ran) {
  Bytes letter = {0};
  bytes_add(&letter, &(uint8_t){ran}, 1);
  for (size_t i = (size_t)runner->ranks->rank; i < batch->trials.count; i += (size_t)runner->ranks->count)
    bytes_add(&letter, answer_of(runner, batch, i), answer_length(runner) * sizeof(double));
  ranks_send(0, &letter);
  bytes_free(&letter);
}

static void take_answers(const Runner *runner, const Batch *batch, int rank, const uint8_t *bytes) {
  size_t size = answer_length(runner) * sizeof(double);
  for (size_t i = (size_t)rank; i < batch->trials.count; i += (size_t)runner->ranks->count, bytes += size)
    memcpy(answer_of(runner, batch, i), bytes, size);
}

static bool gather(Runner *runner, Arena *arena, const Batch *batch, Error *error) {
  enum { AWAITED, ANSWERED, FAILED };
  int count = runner->ranks->count;
  uint8_t *states = arena_alloc(arena, (size_t)count, 1);
  Bytes letter = {0};
  for (int awaited = 1; awaited < count;) {
    int rank = ranks_receive(runner->ranks, &letter);
    if (rank > 0) states[rank] = *letter.data ? ANSWERED : FAILED;
    if (rank > 0) take_answers(runner, batch, rank, letter.data + 1);
    while (awaited < count && (states[awaited] != AWAITED || ranks_is_lost(awaited))) awaited++;
    if (rank < 0) clock_sleep(LOOK_SECONDS);
  }
  bytes_free(&letter);
  for (int rank = 1; rank < count; rank++)
    if (states[rank] != ANSWERED && !run_share(runner, arena, batch, rank, error)) return false;
  return true;
}

Runner trials_start(const Ranks *ranks, uint32_t threads, const Measured *measured) {
  double now = clock_seconds();
  return (Runner){ranks, threads, measured, .start_seconds = now,
                  .next_seconds = now + (isatty(STDERR_FILENO) ? TERMINAL_SECONDS : FIRST_LINE_SECONDS)};
}

bool trials_run(Runner *runner, Arena *arena, Batch *batch, Error *error) {
  if (!batch->trials.count) return true;
  runner->simulations += batch->trials.count;
  share_batch(runner, arena, batch);
  return run_share(runner, arena, batch, 0, error) && gather(runner, arena, batch, error);
}

void trials_end(Runner *runner) {
  share_batch(runner, NULL, &(Batch){0});
  if (runner->line_is_shown) fputs("\r\033[K", stderr);
}

void trials_serve(Runner *runner, Arena *arena) {
  for (bool goes_on = true; goes_on;) {
    Arena scratch = arena_scratch(arena);
    Batch batch = {0};
    Error unused;
    share_batch(runner, &scratch, &batch);
    goes_on = batch.trials.count > 0;
    if (goes_on) send_answers(runner, &batch, run_share(runner, &scratch, &batch, runner->ranks->rank, &unused));
    arena_free(&scratch);
  }
}

bool trials_explain(const Runner *runner, const Machine *machine, size_t row, Error *error) {
  const Measured *measured = runner->measured;
  const Measurement *item = &measured->items.items[measured->row_starts[row]];
  SpacePoint point;
  Outcome outcome;
  make_point(measured, machine, (Trial){.row = row, .param = TRIAL_UNCHANGED}, &point);
  if (space_run(&point, NULL, &outcome, error)) {
    while (!isnan(error_of(measured, item, &outcome))) item++;
    if (outcome.result.status == STATUS_OK)
      error_format(error, "the simulation of this row has no %s; leave that cell empty",
                   measured->metrics.items[item->metric]->name);
    else
      error_format(error, "this row cannot run on the base: %s", outcome.result.why.message);
    error_place(error, measured->path, measured->job.points.lines[row]);
  }
  outcome_free(&outcome);
  return false;
}
