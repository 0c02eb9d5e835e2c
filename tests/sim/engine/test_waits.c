// Barriers with a number and a count, deadlocks, and policies that refuse warps. Both loops must give each answer,
// which is worked out by hand for the machine of small.h.
#include "sim/engine/sm/policy.h"
#include "tests/sim/engine/small.h"

typedef struct {
  uint8_t number;
  uint16_t warps;
  bool arrive_only;
} BarrierUse;

// Gives the kernel's barrier instructions these meanings, in the order of its code.
static const Kernel *with_barriers(const Kernel *kernel, const BarrierUse *uses, size_t count) {
  Kernel *copy = memcpy(arena_alloc(&arena, 1, sizeof *copy), kernel, sizeof *copy);
  Instruction *code = arena_alloc(&arena, kernel->instruction_count, sizeof *code);
  copy->instructions = memcpy(code, kernel->instructions, kernel->instruction_count * sizeof *code);
  size_t used = 0;
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    if (code[i].kind != CLASS_BARRIER) continue;
    assert(used < count);
    code[i].barrier = uses[used].number;
    code[i].barrier_warps = uses[used].warps;
    code[i].flags |= uses[used++].arrive_only ? FLAG_ARRIVE_ONLY : 0;
  }
  assert_int_equal(used, count);
  return copy;
}

// The cycle of a warp's last issue.
static uint64_t last_issue(uint32_t warp) {
  uint64_t cycle = UINT64_MAX;
  for (size_t i = 0; i < issue_count; i++)
    if (issues[i].warp == warp) cycle = issues[i].cycle;
  return cycle;
}

static const char *const OWN_SCHEDULERS = "schedulers=4 fp32_lanes=128";

// Warp 1 arrives in cycle 5, and warp 3 would not for 300 cycles. A barrier opens 10 cycles after its last arrival.
static void a_barrier_with_a_count_leaves_other_warps_alone(void **state) {
  (void)state;
  const Kernel *kernel = kernel_of("warps = 4", "if warp == 1 {\na = fp32\nb = fp32 a\n}\nif warp < 2 {\nbarrier\n}\n"
                                                "if warp == 3 {\na = load x[0]\nb = fp32 a\n}\nnop");
  run(with_barriers(kernel, (BarrierUse[]){{3, 2, false}}, 1), OWN_SCHEDULERS);
  assert_int_equal(last_issue(0), 5 + 10);
  assert_int_equal(last_issue(1), 5 + 10);
  assert_int_equal(last_issue(2), 0);
  // Without a count, it waits for warp 3 to end, in cycle 301.
  run(kernel, OWN_SCHEDULERS);
  assert_int_equal(last_issue(0), 301 + 10);
}

static const char *const PRODUCER_AND_CONSUMER =
    "if warp == 0 {\na = fp32\nb = fp32 a\nbarrier\n}\nif warp == 1 {\nbarrier\n}\nnop";

static void a_warp_that_only_arrives_goes_on(void **state) {
  (void)state;
  const Kernel *kernel = kernel_of("warps = 2", PRODUCER_AND_CONSUMER);
  run(with_barriers(kernel, (BarrierUse[]){{1, 2, true}, {1, 2, false}}, 2), OWN_SCHEDULERS);
  assert_int_equal(last_issue(0), 6);
  assert_int_equal(last_issue(1), 5 + 10);
}

static void a_deadlock_names_the_warp_and_the_barrier(void **state) {
  (void)state;
  const Kernel *kernel = kernel_of("blocks = 2, warps = 2", PRODUCER_AND_CONSUMER);
  Result result = try_run(with_barriers(kernel, (BarrierUse[]){{1, 2, true}, {7, 3, false}}, 2), OWN_SCHEDULERS);
  assert_int_equal(result.status, STATUS_FAILED);
  assert_int_equal(result.reason, REASON_DEADLOCK);
  assert_string_equal(
      result.why.message,
      "deadlock in launch 1: warp 1 of block 0 on SM 0 waits at barrier 7, where 2 more warps must arrive");
}

// Only the lowest slot that has instructions left may issue.
static Priority one_warp_at_a_time(const Scheduler *scheduler, const Machine *unused, size_t slot) {
  (void)unused;
  for (size_t lower = 0; lower < slot; lower++)
    if (scheduler->warps[lower]->op) return PRIORITY_REFUSED;
  return 0;
}

// While warp 0 waits for its result, warp 1 is the only one that could issue.
static void a_policy_may_refuse_the_only_ready_warp(void **state) {
  (void)state;
  const Kernel *kernel = kernel_of("warps = 2", "a = fp32\nb = fp32 a");
  run(kernel, "");
  assert_string_equal(issue_cycles(), "0 1 4 5");
  custom_policy = &(SchedulingPolicy){.priority = one_warp_at_a_time};
  run(kernel, "");
  custom_policy = NULL;
  assert_string_equal(issue_cycles(), "0 4 5 9");
}

// Three warps with work for every cycle take turns to the end.
static void the_oldest_policy_keeps_its_order_in_a_long_run(void **state) {
  (void)state;
  Result result = run(kernel_of("warps = 3", "for i < 50000 {\nnop\n}"), "policy=oldest");
  assert_int_equal(result.counters.warp_cycles, (3 * 50000 - 2) + (3 * 50000 - 1) + 3 * 50000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ENGINE_TEST(a_barrier_with_a_count_leaves_other_warps_alone), ENGINE_TEST(a_warp_that_only_arrives_goes_on),
      ENGINE_TEST(a_deadlock_names_the_warp_and_the_barrier), ENGINE_TEST(a_policy_may_refuse_the_only_ready_warp),
      ENGINE_TEST(the_oldest_policy_keeps_its_order_in_a_long_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
