// Points with one key must have one simulation. Each seed draws a point and another machine, and gives the point's twin
// every value of that machine which leaves its key alone. The twin's own run must then agree with what it adopts.
// A failure names its seed. WARPFARM_TEST_EFFORT=100 tries a hundred times as many.
#include "sim/api/outcome.h"
#include "sim/api/reduction.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

// The sanitizers make a point three times as slow.
#ifdef __SANITIZE_ADDRESS__
enum { SEEDS = 500, LONG_SEEDS = 1 };
#else
enum { SEEDS = 1200, LONG_SEEDS = 2 };
#endif
enum { MOST_SEEDS_TO_CATCH = 6000 }; // most rows take a few dozen
enum { APP_LIMIT = 2, LAUNCH_LIMIT = 3, KERNEL_SIZE = 300, BUDGET_CYCLES = 300000, LONG_GRID_SCALE = 1024 };

typedef struct {
  Random random;
  Arena arena;
  Workload workloads[APP_LIMIT];
  App apps[APP_LIMIT];
  Mix mix;
  Point point;
  Machine other;
  Reducer reducer;
} Case;

// Random kernels have most classes, and few parameters would be without effect. Accesses can only go all together.
static void thin_out(Case *drawn, Kernel *kernel, uint64_t kept_classes, bool keeps_accesses) {
  Instruction *code = arena_alloc(&drawn->arena, kernel->instruction_count, sizeof *code);
  kernel->instructions = memcpy(code, kernel->instructions, kernel->instruction_count * sizeof *code);
  for (Instruction *instruction = code; instruction < code + kernel->instruction_count; instruction++) {
    ClassRole role = class_role(instruction->kind);
    bool has_words = class_has_access(instruction->kind) || role == ROLE_MBARRIER || role == ROLE_BULK_COPY;
    if (has_words ? keeps_accesses : kept_classes >> instruction->kind & 1) continue;
    instruction->kind = CLASS_NOP;
    instruction->flags = 0;
    instruction->result = (Operand){0};
  }
}

static Program draw_program(Case *drawn) {
  static const TracePage first_page = {0, 0};
  static const HostCopy copy = {0, 1 << 14};
  Random *random = &drawn->random;
  size_t count = one_in(random, 3) ? random_between(random, 2, LAUNCH_LIMIT) : 1;
  Kernel *launches = arena_alloc(&drawn->arena, count, sizeof *launches);
  Traffic traffic = one_in(random, 4) ? TRAFFIC_ASYNC : TRAFFIC_ANY;
  uint64_t kept_classes = one_in(random, 3) ? UINT64_MAX : mix64(++random->state);
  bool keeps_accesses = !one_in(random, 3);
  for (Kernel *kernel = launches; kernel < launches + count; kernel++) {
    *kernel = random_kernel(random, &drawn->arena, KERNEL_SIZE / (uint32_t)count, traffic, &(Census){0});
    thin_out(drawn, kernel, kept_classes, keeps_accesses);
    kernel->cuda_stream = random_below(random, 2);
    kernel->copies = &copy;
    kernel->copy_count = random_below(random, 2);
  }
  return (Program){.launches = launches, .count = count, .pages = &first_page, .page_count = 1, .touched_pages = 1};
}

// Long enough for extrapolation to leave something out.
static void lengthen(Case *drawn) {
  Machine *machine = &drawn->point.machine;
  machine->extrapolate = 1;
  machine->sms = 16;
  machine->grid_scale = LONG_GRID_SCALE;
  machine->warmup = machine->sms_per_app = 0;
  machine->max_cycles = LONG_GRID_SCALE * BUDGET_CYCLES;
}

static void draw_case(Case *drawn, uint64_t seed) {
  *drawn = (Case){.random = random_from(seed)};
  Random *random = &drawn->random;
  size_t count = one_in(random, 6) ? APP_LIMIT : 1;
  for (size_t i = 0; i < count; i++) {
    drawn->workloads[i] = (Workload){.sha256 = {(char)('a' + i)}, .program = draw_program(drawn)};
    drawn->apps[i] = (App){.name = "random", .workload = &drawn->workloads[i], .sms = one_in(random, 6) ? 2 : 0};
  }
  drawn->mix = mix_make(&drawn->arena, "random", drawn->apps, count);
  Machine machine = random_machine_for(random, &drawn->workloads[0].program);
  drawn->other = random_machine_for(random, &drawn->workloads[0].program);
  machine.max_cycles = drawn->other.max_cycles = BUDGET_CYCLES;
  point_init(&drawn->point, &drawn->mix, &machine);
}

static void free_case(Case *drawn) {
  reducer_free(&drawn->reducer);
  arena_free(&drawn->arena);
}

static Reduction reduce(Reducer *reducer, const Point *point) {
  Reduction reduction;
  Error error;
  assert_true(point_reduce(point, NULL, reducer, &reduction, &error));
  return reduction;
}

static bool have_one_key(Reducer *reducer, const Point *a, const Point *b) {
  Reduction first = reduce(reducer, a), second = reduce(reducer, b);
  return first.runs && second.runs && !memcmp(&first.key, &second.key, sizeof first.key);
}

static bool differ(Value a, Value b) { return a.kind != b.kind || (a.kind != VALUE_MISSING && value_compare(a, b)); }

// Counts, for each parameter, the twins in which it differs.
static void make_twin(Case *drawn, Point *twin, uint64_t *changes) {
  *twin = drawn->point;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    Value own = machine_get(&twin->machine, param), other = machine_get(&drawn->other, param);
    if (!differ(own, other)) continue;
    machine_assign(&twin->machine, param, other);
    if (have_one_key(&drawn->reducer, &drawn->point, twin))
      changes[param - machine_params]++;
    else
      machine_assign(&twin->machine, param, own);
  }
}

static const char *compare_outcomes(const Outcome *own, const Outcome *adopted) {
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++)
    if (differ(outcome_metric(own, metric), outcome_metric(adopted, metric))) return metric->name;
  if (own->result.status != STATUS_OK)
    return strcmp(own->result.why.message, adopted->result.why.message) != 0 ? "the message" : NULL;
  return memcmp(own->parts, adopted->parts, own->built.launches * sizeof(Part)) != 0 ? "a part" : NULL;
}

static void run(const Point *point, Outcome *outcome) {
  Error error;
  assert_true(point_run(point, NULL, outcome, &error));
}

// What the twin gets wrong if it adopts the first point's simulation, or NULL.
static const char *find_difference(const Outcome *first, const Point *twin) {
  Outcome own, adopted;
  Error error;
  run(twin, &own);
  assert_true(outcome_build(twin, NULL, &adopted, &error));
  adopted.result = first->result;
  memcpy(adopted.parts, first->parts, first->built.launches * sizeof(Part));
  outcome_adopt(&adopted);
  const char *difference = compare_outcomes(&own, &adopted);
  outcome_free(&own);
  outcome_free(&adopted);
  return difference;
}

// Names the parameter that does it alone, if there is one.
static const char *find_culprit(const Outcome *first, const Point *twin) {
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    Point changed = *first->point;
    machine_assign(&changed.machine, param, machine_get(&twin->machine, param));
    if (find_difference(first, &changed)) return param->name;
  }
  return "several parameters";
}

static void check_twin(Case *drawn, uint64_t seed, uint64_t *changes) {
  Point twin;
  make_twin(drawn, &twin, changes);
  Outcome first;
  run(&drawn->point, &first);
  const char *difference = find_difference(&first, &twin);
  if (difference)
    fail_msg("seed %llu: %s differs, through %s; are its traits in params.def right?", (unsigned long long)seed,
             difference, find_culprit(&first, &twin));
  outcome_free(&first);
  free_case(drawn);
}

static void points_with_one_key_have_one_simulation(void **state) {
  (void)state;
  uint64_t *changes = test_calloc(machine_param_count, sizeof *changes);
  Case drawn;
  for (uint64_t seed = 0; seed < random_seed_count(SEEDS); seed++) {
    draw_case(&drawn, seed);
    check_twin(&drawn, seed, changes);
  }
  for (uint64_t seed = 0; seed < random_seed_count(LONG_SEEDS); seed++) {
    draw_case(&drawn, seed);
    lengthen(&drawn);
    check_twin(&drawn, seed, changes);
  }
  for (size_t i = 0; i < machine_param_count; i++)
    if (!machine_params[i].traits != !changes[i])
      fail_msg("%s differs in %llu twins", machine_params[i].name, (unsigned long long)changes[i]);
  test_free(changes);
}

// As if its row said that it is a price.
static bool is_caught_if_ignored(Case *drawn, const Outcome *first, const Param *param) {
  Point twin = drawn->point;
  machine_assign(&twin.machine, param, machine_get(&drawn->other, param));
  return !have_one_key(&drawn->reducer, &drawn->point, &twin) && find_difference(first, &twin);
}

static void a_wrongly_marked_row_would_be_caught(void **state) {
  (void)state;
  const Param **left = test_calloc(machine_param_count, sizeof(const Param *));
  size_t count = 0;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
    if (param->traits && param->traits != IF_NEVER) left[count++] = param;
  for (uint64_t seed = 0; seed < MOST_SEEDS_TO_CATCH && count; seed++) {
    Case drawn;
    Outcome first;
    draw_case(&drawn, seed);
    run(&drawn.point, &first);
    for (size_t i = count; first.result.status == STATUS_OK && i--;)
      if (is_caught_if_ignored(&drawn, &first, left[i])) left[i] = left[--count];
    outcome_free(&first);
    free_case(&drawn);
  }
  if (count) fail_msg("no seed shows an effect of %s", left[0]->name);
  test_free(left);
}

static bool shares_on(const Machine *machine, const char *kernel, const char *name, const char *first,
                      const char *second) {
  Workload workload;
  Arena arena = {0};
  Reducer reducer = {0};
  Error error;
  assert_true(workload_open(&workload, kernel, &error));
  Mix mix = mix_make(&arena, kernel, &(App){.name = kernel, .workload = &workload}, 1);
  Point a, b;
  point_init(&a, &mix, machine);
  point_init(&b, &mix, machine);
  assert_true(point_set_text(&a, name, first, &error) && point_set_text(&b, name, second, &error));
  bool has_one_key = have_one_key(&reducer, &a, &b);
  reducer_free(&reducer);
  arena_free(&arena);
  workload_close(&workload);
  return has_one_key;
}

static bool shares(const char *kernel, const char *name, const char *first, const char *second) {
  Machine machine = machine_defaults();
  return shares_on(&machine, kernel, name, first, second);
}

static void a_point_keeps_only_what_can_affect_its_workload(void **state) {
  (void)state;
  assert_true(shares("chain", "fp64_lanes", "4", "64"));
  assert_true(shares("chain", "l2_kib", "64", "4096"));
  assert_true(shares("chain", "clock_mhz", "500", "2000"));
  assert_true(shares("chain", "threads_per_sm", "1024", "4096"));
  assert_true(shares("stream", "dram_pj_per_byte", "1", "2"));
  assert_false(shares("chain", "fp32_lanes", "32", "64"));
  assert_false(shares("chain", "length", "16", "32"));
  assert_false(shares("stream", "l2_kib", "64", "4096"));
  assert_false(shares("stream", "threads_per_sm", "1024", "2048"));
}

// A predicted launch leaves the L1s as they are or empties them, by the L1 of the last launch that was simulated.
static void extrapolation_keeps_the_l1_of_a_launch_without_memory(void **state) {
  (void)state;
  Machine machine = machine_defaults();
  assert_true(shares_on(&machine, "chain", "carveout_kib", "16", "32"));
  machine.extrapolate = 1;
  assert_false(shares_on(&machine, "chain", "carveout_kib", "16", "32"));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(points_with_one_key_have_one_simulation),
                                     cmocka_unit_test(a_wrongly_marked_row_would_be_caught),
                                     cmocka_unit_test(a_point_keeps_only_what_can_affect_its_workload),
                                     cmocka_unit_test(extrapolation_keeps_the_l1_of_a_launch_without_memory)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
