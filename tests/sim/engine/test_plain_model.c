// The engine against the plain model of tests/support/plain.h, on seeded random machines and kernels: every
// instruction must issue in the same cycle, and every slot must get the same cause.
// After a change to the rules of the issue stage, make the same change there. WARPFARM_TEST_EFFORT=100 tries more
// seeds.
#include "sim/engine/simulate.h"
#include "tests/support/plain.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

enum { BUDGET_CYCLES = 20000, KERNEL_SIZE = 400 }; // the plain model pays for every cycle

typedef struct {
  uint64_t seed;
  Arena arena;
  PlainRun seen;
} Trial;

static void record(void *context, const IssueEvent *event) {
  Trial *trial = context;
  *VECTOR_ADD(&trial->arena, trial->seen.issues, 1) =
      (PlainIssue){event->cycle, event->scheduler, event->block, event->warp, event->instruction};
}

static const char *describe(Trial *trial, const PlainIssue *issue) {
  return arena_printf(&trial->arena, "%s of block %u warp %u, by scheduler %u in cycle %llu",
                      class_names[issue->instruction->kind], issue->block, issue->warp, issue->scheduler,
                      (unsigned long long)issue->cycle);
}

static void require_equal(const Trial *trial, const char *what, uint64_t engine, uint64_t plain) {
  if (engine != plain)
    fail_msg("seed %llu: %s is %llu in the engine and %llu in the plain model", (unsigned long long)trial->seed, what,
             (unsigned long long)engine, (unsigned long long)plain);
}

static void compare_issues(Trial *trial, const PlainRun *plain) {
  require_equal(trial, "the number of issues", trial->seen.issues.count, plain->issues.count);
  for (size_t i = 0; i < plain->issues.count; i++) {
    const PlainIssue *a = &trial->seen.issues.items[i], *b = &plain->issues.items[i];
    if (a->cycle == b->cycle && a->scheduler == b->scheduler && a->block == b->block && a->warp == b->warp &&
        a->instruction == b->instruction)
      continue;
    fail_msg("seed %llu: issue %zu is %s in the engine, and %s in the plain model", (unsigned long long)trial->seed, i,
             describe(trial, a), describe(trial, b));
    return;
  }
}

static void compare_counts(const Trial *trial, const Result *result, const PlainRun *plain) {
  static const char *const stall_names[] = {
#define STALL(name, ...) "stall_" #name,
#include "sim/metrics/stalls.def"
#undef STALL
  };
  require_equal(trial, "cycles", result->cycles, plain->cycles);
  require_equal(trial, "active_cycles", result->active_cycles, plain->active_cycles);
  require_equal(trial, "slots_issued", result->counters.slots_issued, plain->slots_issued);
  for (Stall cause = 0; cause < STALL_COUNT; cause++)
    require_equal(trial, stall_names[cause], result->counters.stalls[cause], plain->stalls[cause]);
}

// Returns false if the point is too slow to compare.
static bool try_seed(uint64_t seed, Result *result) {
  Trial trial = {.seed = seed};
  Random random = random_from(seed);
  Census census = {0};
  Kernel kernel = random_kernel(&random, &trial.arena, KERNEL_SIZE, TRAFFIC_ONE_SECTOR, &census);
  Program program = {.launches = &kernel, .count = 1};
  Machine machine = random_machine_for(&random, &program);
  plain_simplify(&machine);
  if (one_in(&random, 4)) machine.register_banks = machine.bank_ports = 1; // few others ever hold a scheduler up
  machine.max_cycles = BUDGET_CYCLES;
  Observer observer = {.context = &trial, .issued = record};
  Error error;
  assert_true(simulate(&machine, &program, &(Options){.observer = &observer}, result, &error));
  if (result->reason != REASON_MAX_CYCLES) {
    assert_int_equal(result->status, STATUS_OK);
    PlainRun plain = plain_run(&trial.arena, &machine, &kernel);
    compare_issues(&trial, &plain);
    compare_counts(&trial, result, &plain);
  }
  arena_free(&trial.arena);
  return result->status == STATUS_OK;
}

static void the_engine_agrees_with_the_plain_model(void **state) {
  (void)state;
  uint64_t seeds = random_seed_count(1000), compared = 0, paired = 0, crowded = 0, stalled[STALL_COUNT] = {0};
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Result result;
    if (!try_seed(seed, &result)) continue;
    compared++;
    paired += result.counters.slots_issued < result.counters.warp_instructions;
    crowded += result.counters.warp_cycles > 64 * result.active_cycles;
    for (Stall cause = 0; cause < STALL_COUNT; cause++) stalled[cause] += result.counters.stalls[cause] > 0;
  }
  // The cases must keep reaching all that they are meant to.
  assert_in_range(compared, seeds * 3 / 4, seeds);
  assert_in_range(paired, seeds / 10, seeds);
  assert_in_range(crowded, seeds / 500, seeds);
  for (Stall cause = 0; cause < STALL_COUNT; cause++)
    if (cause != STALL_warp_limit) assert_in_range(stalled[cause], seeds / 100, seeds); // the plain model has no limit
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_engine_agrees_with_the_plain_model)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
