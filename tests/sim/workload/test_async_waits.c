// How a trace's spin loops become waits, and what a wait falls back on if the trace lacks something.
#include "tests/sim/workload/async_traces.h"

static void a_spin_loop_is_one_wait_marked_or_not(void **state) {
  (void)state;
  const char *once = "mbarrier_check branch* fp32";
  assert_classes(TRY ADD, once);
  assert_classes(TRY OPEN_SPIN TRY CLOSE_SPIN ADD, once);
  assert_classes(OPEN_SPIN TRY CLOSE_SPIN ADD, once);
  assert_classes(TRY OPEN_SPIN CHECK("0x400", EVEN) ALL "0 NANOSLEEP.SYNCS 0 0 1000 0 NoVal\n" TRY CLOSE_SPIN ADD,
                 once);
  // Without markers, the end of the last trip cannot be told from what follows it.
  assert_classes(TRY TRY TRY TRY TRY ADD, "mbarrier_check branch* branch fp32");
}

static void the_next_branch_takes_the_answer_of_an_early_check(void **state) {
  (void)state;
  assert_classes(CHECK("0x400", EVEN) PRODUCT("1 0 0 0") ALL
                 "0 BRA.U 0 0 0 0 NoVal\n" BRANCH OPEN_SPIN TRY CLOSE_SPIN EXIT,
                 "mbarrier_check wgmma branch branch* branch");
}

static void a_check_that_lacks_its_branch_holds_the_warp_itself(void **state) {
  (void)state;
  assert_classes(OPEN_SPIN CHECK("0x400", EVEN) CLOSE_SPIN ADD BRANCH EXIT, "mbarrier_check fp32* branch branch");
  assert_classes(CHECK("0x400", EVEN) ADD CHECK("0x400", ODD) ADD EXIT,
                 "mbarrier_check fp32* mbarrier_check fp32* branch");
}

// As in a loop that sets its mbarrier up for each load. Only one warp does that; the others see just the barrier.
static void the_same_check_after_a_barrier_is_a_new_wait(void **state) {
  (void)state;
  assert_classes(TRY SYNC TRY, "mbarrier_check branch* barrier mbarrier_check branch*");
}

#define ALLOCATE ALL "0 USETMAXREG.TRY_ALLOC.CTAPOOL 0 0 232 0 NoVal\n" BRANCH

static void asking_for_registers_is_one_wait_if_the_trace_has_the_numbers(void **state) {
  (void)state;
  const Kernel *kernel = trace_of(ALLOCATE OPEN_SPIN ALLOCATE CLOSE_SPIN);
  assert_string_equal(classes_of(kernel), "set_registers branch");
  assert_int_equal(first_of_block(kernel, 0).instruction->amount, 232);
  assert_classes(ALL "0 USETMAXREG.TRY_ALLOC.CTAPOOL 0 0\n", "nop!");
  assert_string_equal(classes_of(open_text(header_of(1, 1, ""), block_of("", ALLOCATE))), "nop! branch");
}

#define TWO_LOADS LOAD("0x400", "0x7f0000000000") PAUSE LOAD("0x400", "0x7f0000001000")
#define BARE_TRY ALL "0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R0 R4 4 1 0x400 0 0 0\n" BRANCH

// The loads issue in cycles 0 and 302.
static void without_values_or_set_up_a_check_waits_for_the_next_load(void **state) {
  (void)state;
  Result result = run_trace(trace_of(TWO_LOADS BARE_TRY ARRIVE("0x408") BARE_TRY));
  assert_string_equal(cycles_of(0, 0, CLASS_BRANCH), "323 617");
  assert_int_equal(result.counters.unmodelled_instructions, 3);
  result = run_trace(trace_of(TWO_LOADS TRY ARRIVE("0x408") CHECK("0x400", ODD) BRANCH));
  assert_string_equal(cycles_of(0, 0, CLASS_BRANCH), "323 617");
  assert_int_equal(result.counters.unmodelled_instructions, 0);
  assert_int_equal(result.counters.approximated_waits, 2);
}

static void only_a_load_without_addresses_spoils_the_mbarriers(void **state) {
  (void)state;
  assert_classes(ONE "0 UTMALDG.2D 0 0 0 0\n" TRY, "bulk_load! mbarrier_check! branch*");
  assert_classes(ONE "0 UTMAPF.L2.2D 0 0 0 0\n" TRY, "bulk_load! mbarrier_check branch*");
  assert_classes(ONE "0 UTMAREDG.2D.ADD 0 0 0 0\n" TRY, "bulk_store! mbarrier_check branch*");
}

static void mbarriers_fall_back_if_barriers_do_or_if_nothing_checks_them(void **state) {
  (void)state;
  assert_classes(ALL "0 BAR.SYNC 0 0 64\n" TRY, "nop! mbarrier_check! branch*");
  assert_classes(EXPECT("0x400") LOAD("0x400", "0x7f0000000000"), "mbarrier_arrive! bulk_load");
}

static void a_warp_that_is_overtaken_goes_on_when_all_else_has_stopped(void **state) {
  (void)state;
  // Two phases end before warp 1 checks for the first.
  Result result = run_trace(trace_of(INIT("0x400") SYNC ARRIVE("0x400") ARRIVE("0x400") NEXT_WARP SYNC PAUSE TRY));
  assert_int_equal(result.counters.approximated_waits, 1);
  // Warp 0 announces a second load within the first phase, and sends it only when warp 1 has seen that phase end.
  result = run_trace(trace_of(INIT("0x400") INIT("0x408") SYNC EXPECT("0x400") LOAD("0x400", "0x7f0000000000") EXPECT(
      "0x400") CHECK("0x408", EVEN) BRANCH LOAD("0x400", "0x7f0000001000") NEXT_WARP SYNC TRY ARRIVE("0x408")));
  assert_int_equal(result.counters.approximated_waits, 1 + 2); // that arrival, and both waits
}

static void a_phase_that_cannot_end_is_a_deadlock(void **state) {
  (void)state;
  Result result = try_run(trace_of(INIT("0x400") EXPECT("0x400") TRY), ASYNC_MACHINE);
  assert_contains(result.why.message, "warp 0 of block 0 on SM 0 waits at the mbarrier at shared address 0x400");
}

int main(void) {
  const struct CMUnitTest tests[] = {TRACE_TEST(a_spin_loop_is_one_wait_marked_or_not),
                                     TRACE_TEST(the_next_branch_takes_the_answer_of_an_early_check),
                                     TRACE_TEST(a_check_that_lacks_its_branch_holds_the_warp_itself),
                                     TRACE_TEST(the_same_check_after_a_barrier_is_a_new_wait),
                                     TRACE_TEST(asking_for_registers_is_one_wait_if_the_trace_has_the_numbers),
                                     TRACE_TEST(without_values_or_set_up_a_check_waits_for_the_next_load),
                                     TRACE_TEST(only_a_load_without_addresses_spoils_the_mbarriers),
                                     TRACE_TEST(mbarriers_fall_back_if_barriers_do_or_if_nothing_checks_them),
                                     TRACE_TEST(a_warp_that_is_overtaken_goes_on_when_all_else_has_stopped),
                                     TRACE_TEST(a_phase_that_cannot_end_is_a_deadlock)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
