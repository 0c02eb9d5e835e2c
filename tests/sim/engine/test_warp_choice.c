// warp_binding and warp_limit, against answers worked out by hand for the machines of small.h and async.h.
#include "tests/sim/engine/async.h"

#include <stdio.h>

// Every fourth of 16 warps has 64 instructions, and could issue one in each cycle. The others have none.
static const Kernel *every_fourth_warp(void) {
  return kernel_of("warps = 16", "if warp % 4 == 0 {\n for i < 16 {\n a = fp32 a\n b = fp32 b\n c = fp32 c\n"
                                 " d = fp32 d\n }\n}");
}

static void a_fully_connected_sm_spreads_what_falls_on_one_scheduler(void **state) {
  (void)state;
  assert_int_equal(run(every_fourth_warp(), FOUR_SCHEDULERS).cycles, 4 * 64 - 1 + 4);
  Result result = run(every_fourth_warp(), FOUR_SCHEDULERS "warp_binding=none");
  assert_int_equal(result.cycles, 64 - 1 + 4);
  assert_int_equal(result.counters.stalls[STALL_no_warp], 4 * 3); // while the last results are on their way
  assert_int_equal(issues[0].scheduler, ANY_SCHEDULER);
}

static void a_warp_uses_all_units_but_issues_once_per_cycle(void **state) {
  (void)state;
  const Kernel *kernel = build("chain", "warps=1 length=96 ilp=4");
  assert_int_equal(run(kernel, "schedulers=4 fp32_lanes=64").cycles, 95 * 2 + 4);
  assert_int_equal(run(kernel, "schedulers=4 fp32_lanes=64 warp_binding=none").cycles, 95 + 4);
  assert_int_equal(run(kernel, "schedulers=4 fp32_lanes=512 warp_binding=none").cycles, 95 + 4);
}

// One warp issues in each of 96 cycles, and the other three schedulers are idle. Waiting for it is not the cause.
static void idle_connected_schedulers_are_charged_to_the_warps_that_wait(void **state) {
  (void)state;
  Result alone = run(build("chain", "warps=1 length=96 ilp=4"), FOUR_SCHEDULERS "warp_binding=none");
  assert_int_equal(alone.counters.stalls[STALL_no_warp], 3 * 96 + 4 * 3);
  const char *code =
      "if warp == 0 {\n for i < 24 {\n a = fp32 a\n b = fp32 b\n c = fp32 c\n d = fp32 d\n }\n}\nbarrier\na = int";
  Result awaited = run(kernel_of("warps = 2", code), FOUR_SCHEDULERS "warp_binding=none");
  assert_int_equal(awaited.counters.stalls[STALL_issue], 0);
  // Both arrivals take a slot, the last in cycle 96, and the barrier opens 10 cycles after that.
  assert_int_equal(awaited.counters.stalls[STALL_barrier], 4 * (96 + 10) - 96 - 2);
}

// A unit of 4 lanes takes 8 cycles for an instruction, however many others are idle.
static void pooled_units_are_no_quicker_than_one(void **state) {
  (void)state;
  assert_int_equal(run(build("chain", "warps=1 length=10"), "schedulers=4 fp32_lanes=16 warp_binding=none").cycles, 80);
  const char *product = "wgmma 64\nwgmma_commit\nwgmma_wait 0\na = int";
  run_async("warps = 1", product, FOUR_SCHEDULERS);
  assert_issued_at(0, 0, CLASS_INT, 64 / 2 + 30 + 10 + 1); // the wait is an instruction too
  run_async("warps = 1", product, FOUR_SCHEDULERS "warp_binding=none");
  assert_issued_at(0, 0, CLASS_INT, 64 / 2 + 30 + 10 + 1);
}

// A letter for each issue: a is the first warp of the first block. A space parts the cycles in which any warp issues.
static const char *order_of(const char *launch, const char *code, const char *settings) {
  const Kernel *kernel = kernel_of(launch, code);
  run(kernel, settings);
  const char *order = "";
  for (size_t i = 0; i < issue_count; i++)
    order = arena_printf(&arena, "%s%s%c", order, i && issues[i].cycle > issues[i - 1].cycle ? " " : "",
                         'a' + (int)(issues[i].block * kernel->warps + issues[i].warp));
  return order;
}

static void connected_schedulers_go_by_one_order(void **state) {
  (void)state;
  const char *code = "a = fp32\nb = fp32";
#define TWO_CONNECTED "schedulers=2 fp32_lanes=64 warp_binding=none "
  assert_string_equal(order_of("warps = 3", code, TWO_CONNECTED "policy=lrr"), "ab ca bc");
  assert_string_equal(order_of("warps = 3", code, TWO_CONNECTED "policy=gto"), "ab ba c c");
  assert_string_equal(order_of("warps = 3", code, TWO_CONNECTED "policy=two_level active_warps=1"), "ab ab c c");
}

// The scheduler of each of a block's 16 warps, as digits.
static const char *schedulers_under(const char *settings) {
  run(kernel_of("warps = 16", "a = fp32"), settings);
  char *digits = arena_alloc(&arena, 17, 1);
  for (size_t i = 0; i < issue_count; i++) digits[issues[i].warp] = (char)('0' + issues[i].scheduler);
  return digits;
}

static void a_shuffle_gives_each_scheduler_one_of_every_four_warps(void **state) {
  (void)state;
  assert_string_equal(schedulers_under(FOUR_SCHEDULERS), "0123012301230123");
  assert_string_equal(schedulers_under(FOUR_SCHEDULERS "layout_seed=1"), "0123012301230123");
  uint32_t times[4][4] = {0}; // by a warp's place among its four, and its scheduler
  for (int seed = 0; seed < 100; seed++) {
    char settings[256];
    snprintf(settings, sizeof settings, FOUR_SCHEDULERS "warp_binding=shuffled layout_seed=%d", seed);
    const char *digits = schedulers_under(settings);
    for (size_t warp = 0; warp < 16; warp++) {
      assert_non_null(memchr(digits + warp / 4 * 4, '0' + (int)(warp % 4), 4));
      times[warp % 4][digits[warp] - '0']++;
    }
  }
  // 400 draws with a chance of 1/4 have a standard deviation of 8.7.
  for (size_t i = 0; i < 16; i++) assert_in_range(times[i / 4][i % 4], 100 - 35, 100 + 35);
}

// A warp issues in cycles 0, 4, ... 36 of its own, and the next is admitted in the cycle after that.
static void only_the_oldest_warps_issue(void **state) {
  (void)state;
  const Kernel *kernel = build("chain", "warps=4 length=10");
  assert_int_equal(run(kernel, FOUR_SCHEDULERS "warp_limit=4").cycles, 40);
  assert_int_equal(run(kernel, FOUR_SCHEDULERS "warp_limit=2").cycles, 37 + 40);
  Result result = run(kernel, FOUR_SCHEDULERS "warp_limit=1");
  assert_int_equal(result.cycles, 3 * 37 + 40);
  assert_int_equal(result.counters.stalls[STALL_warp_limit], 37 + 2 * 37 + 3 * 37);
  assert_int_equal(result.counters.stalls[STALL_dependency], 4 * 9 * 3);
  assert_int_equal(result.counters.stalls[STALL_unit], 0);
  assert_string_equal(metric_of(&result, "bottleneck").word, "warp_limit");
  assert_string_equal(order_of("blocks = 2, warps = 2", "a = fp32\nb = fp32", "policy=gty warp_limit=3"),
                      "c c d d b b a a");
}

static void a_warp_keeps_its_place_while_it_waits_for_a_load(void **state) {
  (void)state;
  assert_string_equal(order_of("warps = 2", "a = load x[thread]\nb = fp32 a", "warp_limit=1"), "a a b b");
}

// A barrier opens 10 cycles after its last arrival, and a has its place back in that time.
static void a_warp_at_a_barrier_lends_its_place(void **state) {
  (void)state;
  assert_string_equal(order_of("blocks = 2, warps = 2", "barrier\na = fp32", "warp_limit=1"), "a b a b c d c d");
  assert_string_equal(issue_cycles(), "0 1 11 12 13 14 24 25");
  // With two places, c runs from a's arrival until b's. Then it gives a its place, also the one in the active set.
  const char *code = "a = fp32\na = fp32 a\nif warp == 1 {\n a = fp32 a\n}\nbarrier\nb = fp32";
  run(kernel_of("blocks = 2, warps = 2", code),
      "schedulers=2 fp32_lanes=64 warp_limit=2 policy=two_level active_warps=1 max_cycles=100");
  assert_string_equal(cycles_of(0, 0, CLASS_BARRIER), "5");
  assert_string_equal(cycles_of(0, 1, CLASS_BARRIER), "9");
  assert_string_equal(cycles_of(0, 0, CLASS_FP32), "0 4 19");
  assert_string_equal(cycles_of(1, 0, CLASS_FP32), "6 20 39");
}

// In each of these the oldest warp waits for younger ones.
static void no_wait_for_other_warps_deadlocks(void **state) {
  (void)state;
  static const char *const kernels[][2] = {
      {"warps = 4", "barrier\na = fp32"},
      {"warps = 4", "warpgroup_barrier\na = fp32"},
      {"blocks = 2, warps = 2, cluster = 2", "cluster_arrive\ncluster_wait\na = fp32"},
      {"warps = 8, registers = 64", "if warp < 4 {\n set_registers 96\n} else {\n set_registers 32\n}\na = fp32"},
      {"warps = 4", "mbarrier_init full count 1 when thread == 0\nbarrier\nmbarrier_arrive full when thread == 127\n"
                    "mbarrier_wait full parity 0\na = fp32"}};
  static const char *const machines[] = {"", FOUR_SCHEDULERS, FOUR_SCHEDULERS "warp_binding=none",
                                         "policy=two_level active_warps=1"};
  for (size_t i = 0; i < LENGTH(kernels); i++)
    for (size_t j = 0; j < LENGTH(machines); j++) {
      Result unlimited = run_async(kernels[i][0], kernels[i][1], machines[j]);
      char settings[256];
      snprintf(settings, sizeof settings, "%s warp_limit=1", machines[j]);
      Result limited = run_async(kernels[i][0], kernels[i][1], settings);
      assert_int_equal(limited.counters.warp_instructions, unlimited.counters.warp_instructions);
      assert_int_equal(limited.counters.approximated_waits, 0);
    }
}

// Warp 0 waits for two arrivals, of which the second is the last warp's.
static void a_named_barrier_does_not_deadlock(void **state) {
  (void)state;
  Kernel kernel = *kernel_of("warps = 3", "if warp != 1 {\n barrier\n}\na = fp32");
  Instruction *code = arena_alloc(&arena, kernel.instruction_count, sizeof *code);
  kernel.instructions = memcpy(code, kernel.instructions, kernel.instruction_count * sizeof *code);
  for (uint32_t i = 0; i < kernel.instruction_count; i++) code[i].barrier_warps = code[i].kind == CLASS_BARRIER ? 2 : 0;
  run(&kernel, "warp_limit=1");
  assert_string_equal(issue_cycles(), "0 1 2 12 13");
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(a_fully_connected_sm_spreads_what_falls_on_one_scheduler),
                                     ENGINE_TEST(a_warp_uses_all_units_but_issues_once_per_cycle),
                                     ENGINE_TEST(idle_connected_schedulers_are_charged_to_the_warps_that_wait),
                                     ENGINE_TEST(pooled_units_are_no_quicker_than_one),
                                     ENGINE_TEST(connected_schedulers_go_by_one_order),
                                     ENGINE_TEST(a_shuffle_gives_each_scheduler_one_of_every_four_warps),
                                     ENGINE_TEST(only_the_oldest_warps_issue),
                                     ENGINE_TEST(a_warp_keeps_its_place_while_it_waits_for_a_load),
                                     ENGINE_TEST(a_warp_at_a_barrier_lends_its_place),
                                     ENGINE_TEST(no_wait_for_other_warps_deadlocks),
                                     ENGINE_TEST(a_named_barrier_does_not_deadlock)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
