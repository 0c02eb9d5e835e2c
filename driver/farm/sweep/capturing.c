// Rank 0 finds one point for each variant, and tells the others, so all have the same list. Each rank's threads make
// that rank's share of it, and skip what another run, such as another shard, is making. When all ranks are through,
// each makes what it still does not find. That is nothing if they share the cache, and else they need their own copies.
#include "driver/farm/sweep/capturing.h"

#include "driver/farm/progress.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "driver/store/output/run_log.h"
#include "sim/base/bits.h"
#include "sim/io/unicode.h"
#include <math.h>
#include <signal.h>

static const double LOOK_SECONDS = 0.01, FIRST_LINE_SECONDS = 2, LONGEST_PAUSE_SECONDS = 300;
enum { STACK_BYTES = 16 << 20 };

typedef struct {
  Sweep *sweep;
  size_t first;   // the variants before it are those of earlier rounds
  size_t missing; // variants that the cache lacked at the start, as rank 0 sees it
  double start_seconds;
  double next_line_seconds;
} Capturing;

// The threads of one rank, in one pass over the list.
typedef struct {
  const Space *space;
  size_t step; // from one variant of this rank to its next
  VariantOptions options;
  atomic_size_t next;
  atomic_uint running;
  atomic_bool has_failed;
  Error error; // of the first thread that failed
} Pass;

static bool leads(const Sweep *sweep) { return sweep->farm.ranks->rank == 0; }

static void *make_variants(void *context) {
  Pass *pass = context;
  const Variants *variants = &pass->space->variants;
  for (size_t i; !pass->has_failed && (i = atomic_fetch_add(&pass->next, pass->step)) < variants->items.count;) {
    Error error = {0};
    if (!stop_requested() && variant_make(variants->items.items[i], &pass->space->inputs.cache, pass->options, &error))
      continue;
    error_append(&error, ", for %s", variants->labels.items[i]);
    if (!atomic_exchange(&pass->has_failed, true)) pass->error = error;
  }
  pass->running--;
  return NULL;
}

static void show_progress(Capturing *capturing) {
  const Space *space = &capturing->sweep->space;
  double seconds = clock_seconds() - capturing->start_seconds;
  if (!leads(capturing->sweep) || seconds < capturing->next_line_seconds) return;
  capturing->next_line_seconds = seconds + fmin(fmax(seconds / 2, FIRST_LINE_SECONDS), LONGEST_PAUSE_SECONDS);
  size_t missing = space_count_missing_variants(space);
  if (missing && missing <= capturing->missing)
    fprintf(stderr, "%zu/%zu variants\n", capturing->missing - missing, capturing->missing);
}

// Like the pool's workers, the threads leave signals to the main one.
static size_t start_threads(Pass *pass, pthread_t *threads, size_t count) {
  sigset_t all, before;
  pthread_attr_t attributes;
  size_t started = 0;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pass->running = (unsigned)count;
  while (started < count && !pthread_create(&threads[started], &attributes, make_variants, pass)) started++;
  pass->running -= (unsigned)(count - started);
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

static bool run_pass(Capturing *capturing, bool is_own_share, Error *error) {
  Sweep *sweep = capturing->sweep;
  const Ranks *ranks = sweep->farm.ranks;
  Pass pass = {.space = &sweep->space,
               .step = is_own_share ? (size_t)ranks->count : 1,
               .options = {.waits = !is_own_share},
               .next = capturing->first + (is_own_share ? (size_t)ranks->rank : 0)};
  size_t count = min64(sweep->options.threads, sweep->space.variants.items.count);
  pthread_t *threads = arena_alloc(sweep->output.arena, count, sizeof *threads);
  size_t started = start_threads(&pass, threads, count);
  for (; pass.running; clock_sleep(LOOK_SECONDS)) show_progress(capturing);
  for (size_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
  if (!started) return error_set(error, "cannot start a thread");
  if (pass.has_failed) *error = pass.error;
  return !pass.has_failed;
}

// A file of the cache that is damaged is made once more.
static bool complete(Capturing *capturing, Error *error) {
  Space *space = &capturing->sweep->space;
  Arena *arena = space->job->arena;
  for (int attempt = 0; attempt < 2; attempt++) {
    if (!run_pass(capturing, false, error) || !variants_open(arena, &space->variants, &space->inputs, error))
      return false;
    bool is_whole = true;
    for (size_t i = 0; i < space->variants.items.count; i++) {
      const Variant *variant = space->variants.items.items[i];
      if (!variant->is_open) variant_forget(arena, variant, &space->inputs.cache);
      is_whole &= variant->is_open;
    }
    if (is_whole) return true;
  }
  return error_at(error, space->inputs.cache.folder, 0, "a capture that was just made cannot be opened");
}

static bool list_variants(Sweep *sweep, uint64_t end, PointNumbers *numbers, Error *error) {
  Range *gaps;
  size_t count = journal_gaps(&sweep->output.journal, end, sweep->output.arena, &gaps);
  for (const Range *gap = gaps; gap && gap < gaps + count; gap++)
    for (uint64_t row = gap->first; row < gap->first + gap->count; row++)
      if (!space_note_variants(&sweep->space, shard_point(sweep->manifest.shard, row), numbers, error)) return false;
  return true;
}

// `count` becomes that of the points that have added something.
static bool share_variants(Sweep *sweep, uint64_t end, size_t *count, Error *error) {
  const Ranks *ranks = sweep->farm.ranks;
  Space *space = &sweep->space;
  PointNumbers numbers = {0};
  if (!ranks_agree(ranks, !leads(sweep) || list_variants(sweep, end, &numbers, error), error)) return false;
  space->inputs.cache.run = cache_own_run();
  ranks_share(ranks, &space->inputs.cache.run, sizeof space->inputs.cache.run);
  ranks_share(ranks, &numbers.count, sizeof numbers.count);
  if (!(*count = numbers.count)) return true;
  if (!leads(sweep)) numbers.items = arena_alloc(sweep->output.arena, numbers.count, sizeof *numbers.items);
  ranks_share(ranks, numbers.items, numbers.count * sizeof *numbers.items);
  for (size_t i = 0; !leads(sweep) && i < numbers.count; i++) space_note_variants(space, numbers.items[i], NULL, error);
  return true;
}

static void announce(Capturing *capturing) {
  Sweep *sweep = capturing->sweep;
  size_t count = sweep->space.variants.items.count - capturing->first;
  size_t missing = capturing->missing = space_count_missing_variants(&sweep->space);
  const char *folder = sweep->space.inputs.cache.folder;
  run_log_line(sweep->output.log, "%zu variant%s, of which %zu must be compiled and captured, in %s", count,
               count == 1 ? "" : "s", missing, folder);
  progress_end(&sweep->progress);
  if (missing)
    command_print(stderr, "compiling and capturing %zu variant%s into %s\n", missing, missing == 1 ? "" : "s", folder);
}

// Every line is dated and indented, so none of the program's own can pass for a record of the log.
static void log_words(Arena *arena, FILE *log, const char *text) {
  while (*text) {
    size_t length = strcspn(text, "\n");
    if (length) run_log_line(log, "  | %s", unicode_printable(arena, arena_printf(arena, "%.*s", (int)length, text)));
    text += length + (text[length] == '\n');
  }
}

static void report(Sweep *sweep, size_t first) {
  Arena *arena = sweep->output.arena;
  const Variants *variants = &sweep->space.variants;
  Words warnings = {0};
  variants_add_warnings(arena, variants, space_serialises_streams(&sweep->space), &warnings);
  for (size_t i = 0; i < warnings.list.count; i++) {
    if (!words_add_new(arena, &sweep->space.inputs.warnings, warnings.list.items[i])) continue;
    command_warn("%s", warnings.list.items[i]);
    run_log_line(sweep->output.log, "warning: %s", warnings.list.items[i]);
  }
  for (size_t i = first; i < variants->items.count; i++) {
    const CacheRecord *record = &variants->items.items[i]->record;
    if (!record->failure) continue;
    run_log_line(sweep->output.log, "variant %s: %s", variants->labels.items[i],
                 unicode_printable(arena, record->failure));
    log_words(arena, sweep->output.log, record->output);
  }
}

SweepEnd capturing_run(Sweep *sweep, uint64_t end, Error *error) {
  const Ranks *ranks = sweep->farm.ranks;
  Capturing capturing = {.sweep = sweep,
                         .first = sweep->space.variants.items.count,
                         .start_seconds = clock_seconds(),
                         .next_line_seconds = FIRST_LINE_SECONDS};
  if (!sweep->space.inputs.has_cuda) return SWEEP_COMPLETE;
  size_t count;
  if (!share_variants(sweep, end, &count, error)) return SWEEP_FAILED;
  if (!count) return SWEEP_COMPLETE;
  if (leads(sweep)) announce(&capturing);
  if (ranks_agree(ranks, run_pass(&capturing, true, error), error) &&
      ranks_agree(ranks, complete(&capturing, error), error)) {
    if (leads(sweep)) report(sweep, capturing.first);
    return SWEEP_COMPLETE;
  }
  if (leads(sweep)) sweep->progress.done = journal_count(&sweep->output.journal);
  return ranks_agree(ranks, !stop_requested(), &(Error){0}) ? SWEEP_FAILED : SWEEP_STOPPED;
}
