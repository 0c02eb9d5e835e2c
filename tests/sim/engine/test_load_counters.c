// Loads that share a dependence counter, against answers worked out by hand. latencies.h explains the machine.
#include "tests/sim/engine/latencies.h"

// The load of d brings x's first line into L1, by cycle 300. Each kernel then has two hits and a miss, a cycle apart.
#define WARM "d = load x[lane]\nd = fp32 d\n"
#define TWO_HITS_AND_A_MISS WARM "a = load x[0]\nb = load x[1]\nc = load y[0]\n"

// The time from the issue of the load of a until that of the instruction at this place in the code.
static uint64_t wait_for(size_t place, const char *code, const char *settings) {
  run_warp(code, settings);
  return issues[place].cycle - issues[2].cycle;
}

static void the_last_counter_takes_the_loads_that_find_none(void **state) {
  (void)state;
  const char *code = TWO_HITS_AND_A_MISS "a = fp32 a\nb = fp32 b\nc = fp32 c";
  assert_int_equal(wait_for(6, code, ""), 1 + 30);
  assert_int_equal(wait_for(6, code, "load_counters=3"), 1 + 30);
  assert_int_equal(wait_for(5, code, "load_counters=2"), 30);
  assert_int_equal(wait_for(6, code, "load_counters=2"), 2 + 300);
  assert_int_equal(wait_for(5, code, "load_counters=1"), 2 + 300);
}

static void loads_with_one_user_take_one_counter(void **state) {
  (void)state;
  assert_int_equal(wait_for(5, TWO_HITS_AND_A_MISS "a = fp32 a, b\nc = fp32 c", "load_counters=2"), 1 + 30);
}

static void a_counter_is_free_again_once_it_has_been_awaited(void **state) {
  (void)state;
  const char *code = WARM "a = load x[0]\nb = load x[1]\na = fp32 a\nc = load y[0]\nb = fp32 b\nc = fp32 c";
  assert_int_equal(wait_for(6, code, "load_counters=2"), 30 + 2);
}

static void a_load_that_is_needed_sooner_does_not_wait_for_the_others(void **state) {
  (void)state;
  const char *code = WARM "a = load y[0]\nb = load x[0]\nb = fp32 b\na = fp32 a";
  assert_int_equal(wait_for(4, code, "load_counters=1"), 1 + 30);
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(the_last_counter_takes_the_loads_that_find_none),
                                     ENGINE_TEST(loads_with_one_user_take_one_counter),
                                     ENGINE_TEST(a_counter_is_free_again_once_it_has_been_awaited),
                                     ENGINE_TEST(a_load_that_is_needed_sooner_does_not_wait_for_the_others)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
