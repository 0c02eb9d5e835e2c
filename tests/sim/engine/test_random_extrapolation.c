// What must hold of every prediction, tried on seeded random machines and kernels: the counts that the program fixes
// are exact, the slots add up, and nothing passes its peak. WARPFARM_TEST_EFFORT=100 tries a hundred times as many.
#include "sim/engine/simulate.h"
#include "sim/metrics/metrics.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

enum { KERNEL_SIZE = 500, KINDS = 2, LAUNCH_LIMIT = 80, LONG_INSTRUCTIONS = 300000 };

typedef struct {
  uint64_t seed;
  Arena arena;
  Machine machine;
  Kernel launches[LAUNCH_LIMIT];
  Part parts[LAUNCH_LIMIT];
  Program program;
  Census census;  // of one launch of each kind
  uint64_t times; // that each kind's grid runs
} Point;

#define require(point, condition)                                                                                      \
  do {                                                                                                                 \
    if (!(condition)) fail_msg("seed %llu: not %s", (unsigned long long)(point)->seed, #condition);                    \
  } while (0)

// Two kernels take turns, with long grids or many launches.
static void draw_point(Point *point, uint64_t seed) {
  Random random = random_from(seed);
  *point = (Point){.seed = seed};
  size_t rounds = one_in(&random, 3) ? LAUNCH_LIMIT / KINDS : 1;
  Traffic traffic = one_in(&random, 3) ? TRAFFIC_ASYNC : TRAFFIC_ANY;
  for (size_t i = 0; i < KINDS * rounds; i++)
    point->launches[i] = i < KINDS ? random_kernel(&random, &point->arena, KERNEL_SIZE, traffic, &point->census)
                                   : point->launches[i - KINDS];
  point->program = (Program){.launches = point->launches, .count = KINDS * rounds};
  uint64_t instructions = 1;
  for (Class kind = 0; kind < CLASS_COUNT; kind++) instructions += point->census.instructions[kind];
  point->machine = random_machine_for(&random, &point->program);
  point->machine.extrapolate = 1;
  point->machine.warmup = one_in(&random, 4);
  point->machine.grid_scale = (int64_t)min64(divide_up(LONG_INSTRUCTIONS, rounds * instructions), 4096);
  if (one_in(&random, 2)) point->machine.sms = random_between(&random, 8, 24);
  point->times = rounds * (uint64_t)point->machine.grid_scale;
}

static void require_exact_counts(const Point *point, const Counters *counters) {
  for (Class kind = 0; kind < CLASS_COUNT; kind++) {
    require(point, counters->class_instructions[kind] == point->times * point->census.instructions[kind]);
    require(point, counters->class_lanes[kind] == point->times * point->census.lanes[kind]);
  }
  require(point, counters->l1_load_sectors == point->times * point->census.load_sectors);
  require(point, counters->l1_store_sectors == point->times * point->census.store_sectors);
}

static void require_sound_figures(const Point *point, const Result *result) {
  uint64_t slots = result->counters.slots_issued, cycles = 0;
  for (Stall cause = 0; cause < STALL_COUNT; cause++) slots += result->counters.stalls[cause];
  require(point, slots == result->slots && result->counters.stalls[STALL_no_warp] <= slots);
  for (size_t i = 0; i < point->program.count; cycles += point->parts[i++].cycles)
    require(point, point->parts[i].active_cycles <= point->parts[i].cycles);
  require(point, cycles == result->cycles && result->active_cycles <= cycles);
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++) {
    Value value = metric_value(metric, &point->machine, result);
    if (value.kind == VALUE_INTEGER) require(point, value.integer >= 0);
    if (value.kind == VALUE_REAL && !strcmp(metric->unit, "share"))
      require(point, value.real >= 0 && value.real <= 1 + 1e-9);
  }
}

static void random_predictions_keep_every_rule(void **state) {
  (void)state;
  uint64_t seeds = random_seed_count(16), predicted = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    static Point point;
    Result result;
    Error error;
    draw_point(&point, seed);
    require(&point, simulate(&point.machine, &point.program, &(Options){.parts = point.parts}, &result, &error));
    if (result.status == STATUS_OK) {
      require_exact_counts(&point, &result.counters);
      require_sound_figures(&point, &result);
      predicted += result.predicted_instructions > 0;
    }
    arena_free(&point.arena);
  }
  assert_in_range(predicted, seeds / 2, seeds);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_predictions_keep_every_rule)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
