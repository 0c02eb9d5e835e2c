// What must hold at every point, tried on seeded random machines and kernels: the fast loop equals the reference loop,
// every instruction is issued once, nothing passes its peak, and the slots add up.
// A failure names its seed. WARPFARM_TEST_EFFORT=100 tries a hundred times as many.
#include "sim/engine/simulate.h"
#include "sim/metrics/metrics.h"
#include "sim/workload/workload.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

// The reference loop costs the host time for each cycle, and some random machines are very slow.
enum { BUDGET_CYCLES = 400000, LAUNCH_LIMIT = 6, KERNEL_SIZE = 500 };

typedef struct {
  uint64_t seed;
  Random random;
  Arena arena;
  Machine machine;
  Kernel launches[LAUNCH_LIMIT];
  Program program;                // all launches
  Program together[LAUNCH_LIMIT]; // the same, dealt out to applications
  size_t applications;            // 0 if `program` runs alone
  Census census;
  bool may_deadlock;
} Point;

#define require(point, condition)                                                                                      \
  do {                                                                                                                 \
    if (!(condition)) fail_msg("seed %llu: not %s", (unsigned long long)(point)->seed, #condition);                    \
  } while (0)

static void draw_machine(Point *point) {
  Random *random = &point->random;
  point->machine = one_in(random, 8) ? random_machine(random) : random_machine_for(random, &point->program);
  point->machine.max_cycles = BUDGET_CYCLES / machine_sub_core_schedulers(&point->machine); // each visits all warps
}

static void deal_launches(Point *point) {
  for (size_t i = 0; i < point->program.count; i++) {
    if (i < 2 || one_in(&point->random, 2))
      point->together[point->applications++] = (Program){
          .launches = &point->launches[i], .sms = one_in(&point->random, 4) ? random_between(&point->random, 1, 4) : 0};
    point->together[point->applications - 1].count++;
  }
}

// With barriers that count their arrivals, a random kernel may well deadlock.
static void number_barriers(Point *point, Kernel *kernel) {
  Random *random = &point->random;
  Instruction *code = arena_alloc(&point->arena, kernel->instruction_count, sizeof *code);
  kernel->instructions = memcpy(code, kernel->instructions, kernel->instruction_count * sizeof *code);
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    if (code[i].kind != CLASS_BARRIER) continue;
    code[i].barrier = (uint8_t)(random_below(random, 2) * (BARRIER_COUNT - 1));
    code[i].barrier_warps = (uint16_t)random_below(random, 4);
    code[i].flags |= one_in(random, 2) ? FLAG_ARRIVE_ONLY : 0;
    point->may_deadlock = true;
  }
}

// Up to three streams, and copies to the page where the kernels' data lie or to one that nothing touches.
static void draw_host_work(Point *point, Kernel *kernel) {
  Random *random = &point->random;
  kernel->cuda_stream = random_below(random, 3);
  kernel->copy_count = random_below(random, 3);
  HostCopy *copies = arena_alloc(&point->arena, kernel->copy_count, sizeof *copies);
  for (size_t i = 0; i < kernel->copy_count; i++)
    copies[i] = (HostCopy){one_in(random, 4) * TRACE_PAGE_BYTES + random_below(random, 1 << 12),
                           random_between(random, 1, 1U << random_between(random, 1, 18))};
  kernel->copies = copies;
}

static void give_pages(Program *program) {
  static const TracePage first = {0, 0};
  program->pages = &first;
  program->page_count = program->touched_pages = 1;
}

static void draw_point(Point *point, uint64_t seed, Traffic traffic) {
  *point = (Point){.seed = seed, .random = random_from(seed), .may_deadlock = traffic == TRAFFIC_ASYNC};
  bool shared = one_in(&point->random, 4);
  uint32_t count =
      shared || one_in(&point->random, 3) ? random_between(&point->random, 2, shared ? LAUNCH_LIMIT : 3) : 1;
  // In a very short run, the last instructions are enough to pass a peak.
  uint32_t size = one_in(&point->random, 3) ? random_between(&point->random, 1, 12) : KERNEL_SIZE / count;
  for (uint32_t i = 0; i < count; i++)
    point->launches[i] = random_kernel(&point->random, &point->arena, size, traffic, &point->census);
  if (one_in(&point->random, 4)) number_barriers(point, &point->launches[0]);
  point->program = (Program){.launches = point->launches, .count = count};
  if (shared) deal_launches(point);
  for (uint32_t i = 0; i < count; i++) draw_host_work(point, &point->launches[i]);
  for (size_t i = 0; i < point->applications; i++) give_pages(&point->together[i]);
  give_pages(&point->program);
  draw_machine(point);
}

static Result run(const Point *point, const Options *options) {
  Result result;
  Error error;
  require(point, point->applications ? simulate_together(&point->machine, point->together, point->applications, options,
                                                         &result, &error)
                                     : simulate(&point->machine, &point->program, options, &result, &error));
  return result;
}

// Sums, since the events of different SMs come in an order that depends on the window.
static void add_issue(void *sum, const IssueEvent *event) {
  uint64_t who = mix64(mix64(mix64(event->launch) + event->block) + event->sm) + event->slot;
  *(uint64_t *)sum += mix64(mix64(mix64(mix64(who) + event->cycle) + event->operands_cycle) + event->waited_for);
}

static void add_block(void *sum, const BlockEvent *event) {
  *(uint64_t *)sum += mix64(mix64(mix64(mix64(event->block) + event->sm) + event->start_cycle) + event->end_cycle);
}

static void add_warp(void *sum, const WarpEvent *event) {
  *(uint64_t *)sum +=
      mix64(mix64(mix64(mix64(event->block) + event->warp) + event->warp_instructions) + event->end_cycle);
}

static void require_same(const Point *point, const Result *a, const Result *b) {
  require(point, a->status == b->status && a->reason == b->reason && !strcmp(a->why.message, b->why.message));
  if (a->status != STATUS_OK) return;
  require(point, a->cycles == b->cycles);
  require(point, a->active_cycles == b->active_cycles && a->sm_cycles == b->sm_cycles && a->slots == b->slots);
  require(point, a->sms_used == b->sms_used && a->longest_launch == b->longest_launch);
  require(point, a->waves == b->waves && a->unwritten_bytes == b->unwritten_bytes);
  require(point, a->block_warps == b->block_warps && a->occupancy.blocks == b->occupancy.blocks);
  require(point, !memcmp(a->counters.stalls, b->counters.stalls, sizeof a->counters.stalls));
  require(point, !memcmp(&a->counters, &b->counters, sizeof a->counters));
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    require(point, a->unit_work[unit] == b->unit_work[unit] && a->unit_capacity[unit] == b->unit_capacity[unit]);
}

// The reference loop, and the fast one in each of its forms, must give the usual result and the same events.
static void check_loops(Point *point, const Result *usual) {
  Random *random = &point->random;
  Options loops[] = {{.reference = true},
                     {.window = 0},
                     {.window = random_between(random, 1, 9)},
                     {.window = random_between(random, 10, 300), .portable = true},
                     {.table_ports = random_between(random, 1, 6)}};
  uint64_t sums[LENGTH(loops)] = {0};
  for (size_t i = 0; i < LENGTH(loops); i++) {
    Observer observer = {&sums[i], add_issue, add_block, add_warp};
    loops[i].observer = &observer;
    Result result = run(point, &loops[i]);
    require_same(point, usual, &result);
    require(point, usual->reason == REASON_MAX_CYCLES || sums[i] == sums[0]);
  }
}

static void check_counts(const Point *point, const Counters *counters) {
  const Census *census = &point->census;
  uint64_t scale = (uint64_t)point->machine.grid_scale, instructions = 0, lanes = 0;
  for (Class kind = 0; kind < CLASS_COUNT; kind++) {
    require(point, counters->class_instructions[kind] == scale * census->instructions[kind]);
    require(point, counters->class_lanes[kind] == scale * census->lanes[kind]);
    instructions += scale * census->instructions[kind];
    lanes += scale * census->lanes[kind];
  }
  require(point, counters->warp_instructions == instructions && counters->thread_instructions == lanes);
  require(point, counters->shared_wavefronts == scale * census->shared_wavefronts);
  require(point, counters->l1_load_sectors == scale * census->load_sectors);
  require(point, counters->l1_store_sectors == scale * census->store_sectors);
}

// stall_no_warp is a remainder, so the stalls always add up. If the others were too large, it would wrap.
static void check_slots(const Point *point, const Result *result) {
  const Machine *machine = &point->machine;
  for (Stall cause = 0; cause < STALL_COUNT; cause++) require(point, result->counters.stalls[cause] <= result->slots);
  require(point, result->slots * (uint64_t)machine->issue_period == result->sm_cycles * (uint64_t)machine->schedulers);
  require(point, result->counters.slots_issued <= result->counters.warp_instructions);
  require(point, result->active_cycles <= result->cycles && result->active_cycles <= result->sm_cycles);
  require(point, result->sm_cycles <= result->active_cycles * result->sms_used && result->sms_used <= machine->sms);
}

static double figure(const Point *point, const Result *result, const char *name) {
  Value value = metric_value(metric_find(name), &point->machine, result);
  return value.kind == VALUE_REAL ? value.real : 0;
}

static void check_peaks(const Point *point, const Result *result) {
  const double rounding = 1 + 1e-12;
  require(point, figure(point, result, "ipc") <= figure(point, result, "max_ipc") * rounding);
  double dram_bytes = (double)(result->counters.dram_read_bytes + result->counters.dram_write_bytes);
  require(point, dram_bytes / (1e3 * figure(point, result, "time_us")) <= point->machine.dram_gbps * rounding);
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++) {
    Value value = metric_value(metric, &point->machine, result);
    if (value.kind == VALUE_REAL &&
        !(value.real >= 0 && (strcmp(metric->unit, "share") != 0 || value.real <= rounding)))
      fail_msg("seed %llu: %s is %g", (unsigned long long)point->seed, metric->name, value.real);
  }
}

// Returns whether the point ran to its end.
static bool check_point(Point *point, bool counted) {
  Result result = run(point, NULL);
  check_loops(point, &result);
  require(point, result.status != STATUS_FAILED || result.reason == REASON_MAX_CYCLES || point->may_deadlock);
  require(point, (result.status == STATUS_OK) == !*result.why.message);
  if (result.status == STATUS_OK) {
    if (counted) check_counts(point, &result.counters);
    check_slots(point, &result);
    check_peaks(point, &result);
  }
  arena_free(&point->arena);
  return result.status == STATUS_OK;
}

// The sanitizers make a point three times as slow, so they get fewer of the plain draws.
#ifdef __SANITIZE_ADDRESS__
enum { SEED_DIVISOR = 3 };
#else
enum { SEED_DIVISOR = 1 };
#endif

static void random_points_keep_every_rule(void **state) {
  (void)state;
  uint64_t seeds = random_seed_count(800 / SEED_DIVISOR), ended = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Point point;
    draw_point(&point, seed, TRAFFIC_ANY);
    ended += check_point(&point, true);
  }
  assert_in_range(ended, seeds * 2 / 3, seeds - 1);
}

static void asynchronous_points_keep_every_rule(void **state) {
  (void)state;
  uint64_t seeds = random_seed_count(500 / SEED_DIVISOR), ended = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Point point;
    draw_point(&point, seed + 2000000000, TRAFFIC_ASYNC);
    ended += check_point(&point, true);
  }
  assert_in_range(ended, seeds / 4, seeds - 1);
}

static void set_to_end(Point *point, const Param *param, bool high) {
  double end = high ? param->most : param->least;
  Value value = param->kind == VALUE_WORD ? (Value){VALUE_WORD, .word = param->words[(size_t)end]}
                                          : (Value){VALUE_REAL, .real = end};
  Error error;
  require(point, machine_set(&point->machine, param, value, &error));
  point->machine.warmup = (int64_t)min64((uint64_t)point->machine.warmup, 3);
  point->machine.grid_scale = (int64_t)min64((uint64_t)point->machine.grid_scale, 5);
  uint64_t budget = BUDGET_CYCLES;
  for (size_t i = 0; i < point->program.count; i++) // with block clusters, the reference loop visits every SM
    if (point->launches[i].cluster_size > 1) budget = BUDGET_CYCLES / divide_up((uint64_t)point->machine.sms, 8);
  point->machine.max_cycles = (int64_t)min64((uint64_t)point->machine.max_cycles, budget);
}

// Each end of each range in turn, together with an end of some other range.
static void the_ends_of_the_ranges_keep_every_rule(void **state) {
  (void)state;
  uint64_t seeds = random_seed_count(2 * machine_param_count), ended = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Point point;
    draw_point(&point, seed + 1000000000, mix64(seed) % 2 ? TRAFFIC_ANY : TRAFFIC_ASYNC);
    const Param *other = &machine_params[random_below(&point.random, (uint32_t)machine_param_count)];
    set_to_end(&point, other, one_in(&point.random, 2));
    set_to_end(&point, &machine_params[seed / 2 % machine_param_count], seed % 2);
    ended += check_point(&point, true);
  }
  assert_in_range(ended, seeds / 3, seeds - 1);
}

// Their accesses come from a generator, which the random kernels do not have.
static void written_kernels_keep_every_rule(void **state) {
  (void)state;
  Workload workload;
  Error error;
  const char *path = scratch_file("mixed.wfk", "kernel mixed\n"
                                               "launch blocks = 11, threads = 80\n"
                                               "global float x[4096], y[4096], total\n"
                                               "shared float tile[512]\n"
                                               "local float spill[4]\n"
                                               "reg float a, b\n"
                                               "for i < 1 + warp {\n"
                                               "  a = load x[(block * 80 + thread + 32 * i) % 512]\n"
                                               "  b = load x[hash(block, thread / 8, i) % 4096] after a\n"
                                               "  store tile[2 * thread], a\n"
                                               "  store spill[i], b\n"
                                               "  barrier\n"
                                               "  a = load spill[i]\n"
                                               "  store y[block * 80 + thread], a\n"
                                               "}\n"
                                               "b = atomic total, a when lane < 2\n");
  if (!workload_open(&workload, path, &error)) fail_msg("%s", error.message);
  uint64_t seeds = random_seed_count(60), ended = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Point point = {.seed = seed, .random = random_from(seed)};
    require(&point, workload_build(&workload, NULL, &point.arena, &point.program, &error));
    draw_machine(&point);
    Result result = run(&point, NULL);
    require(&point, result.status != STATUS_OK || result.counters.warp_instructions ==
                                                      (uint64_t)point.machine.grid_scale * 11 * ((1 + 2 + 3) * 7 + 3));
    ended += check_point(&point, false);
  }
  assert_in_range(ended, seeds / 2, seeds);
  workload_close(&workload);
}

typedef struct {
  const char *name;
  uint32_t value;
} Choice;

static void build_with(Point *point, const Workload *workload, const Choice *choices, size_t count) {
  Value *values = arena_alloc(&point->arena, workload->param_count, sizeof *values);
  for (size_t i = 0; i < workload->param_count; i++)
    for (const Choice *choice = choices; choice < choices + count; choice++)
      if (!strcmp(choice->name, workload->params[i].name)) values[i] = (Value){VALUE_INTEGER, .integer = choice->value};
  Error error;
  if (!workload_build(workload, values, &point->arena, &point->program, &error)) fail_msg("%s", error.message);
}

// Returns the bytes of tiles that its blocks receive.
static uint64_t draw_gemm(Point *point, const Workload *workload) {
  Random *random = &point->random;
  uint32_t cluster = 1U << random_below(random, 3);
  uint32_t tile_m = 64 * random_between(random, 1, 2);
  uint32_t tile_n = 8 * random_between(random, 1, 2);
  uint32_t tiles_per_block = random_between(random, 1, 2);
  uint32_t columns_of_tiles = tiles_per_block * random_between(random, 1, 2);
  uint32_t k = 16 * random_between(random, 1, 7);
  const Choice choices[] = {{"m", tile_m * cluster},
                            {"n", tile_n * columns_of_tiles},
                            {"k", k},
                            {"tile_m", tile_m},
                            {"tile_n", tile_n},
                            {"tile_k", 16},
                            {"cluster", cluster},
                            {"tiles_per_block", tiles_per_block},
                            {"stages", random_between(random, 1, 4)}};
  build_with(point, workload, choices, LENGTH(choices));
  return 2ULL * cluster * columns_of_tiles * (tile_m + tile_n) * k;
}

// Its protocol is right, so no machine and no policy may make it deadlock.
static void the_warp_specialised_gemm_keeps_every_rule(void **state) {
  (void)state;
  Workload workload;
  Error error;
  if (!workload_open(&workload, "ws_gemm", &error)) fail_msg("%s", error.message);
  uint64_t policies = (uint64_t)machine_find_param("policy")->most + 1;
  uint64_t seeds = random_seed_count(16 * policies), ended = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Point point = {.seed = seed, .random = random_from(seed)};
    uint64_t bytes = draw_gemm(&point, &workload);
    draw_machine(&point);
    point.machine.policy = (int64_t)(seed % policies);
    Result result = run(&point, NULL);
    require(&point,
            result.status != STATUS_OK || result.counters.tma_load_bytes == (uint64_t)point.machine.grid_scale * bytes);
    require(&point, result.status != STATUS_OK || !result.counters.approximated_waits);
    ended += check_point(&point, false);
  }
  assert_in_range(ended, seeds / 2, seeds);
  workload_close(&workload);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_points_keep_every_rule), cmocka_unit_test(asynchronous_points_keep_every_rule),
      cmocka_unit_test(the_ends_of_the_ranges_keep_every_rule), cmocka_unit_test(written_kernels_keep_every_rule),
      cmocka_unit_test(the_warp_specialised_gemm_keeps_every_rule)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
