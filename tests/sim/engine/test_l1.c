// The load/store unit and L1, against answers worked out by hand. latencies.h explains the machine and the indexes.
#include "tests/sim/engine/latencies.h"

#include <stdio.h>

#define ONE_SET "l1_kib=1 " // of eight lines

// Instructions leave the queue in cycles 0, 4, 8, 12 and 16. One may enter when the one two before it has left.
static void a_full_queue_holds_up_the_next_memory_instruction(void **state) {
  (void)state;
  const char *code = "unroll i < 5 {\nstore tile[lane], a\n}";
  run_warp(code, "ldst_queue=2 ldst_lanes=8");
  assert_string_equal(issue_cycles(), "0 1 2 4 8");
  run_warp(code, "ldst_queue=2 ldst_warp_interval=4");
  assert_string_equal(issue_cycles(), "0 1 2 4 8");
}

static void each_further_wavefront_adds_to_the_latency(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("b = load tile[lane]", ""), 20);
  assert_int_equal(ready_cycle("b = load tile[32 * lane]", ""), 20 + 31 * 2);
  assert_int_equal(ready_cycle("b = load x[2 * lane]", "warmup=1"), 30 + 2);
  // On a quarter of the data path a wavefront takes 4 cycles, which is more than wavefront_latency.
  assert_int_equal(ready_cycle("b = load tile[32 * lane]", "l1_bytes_per_clock=32"), 20 + 31 * 4);
}

static void shared_memory_and_l1_take_turns_on_one_data_path(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("a = load tile[32 * lane]\nb = load x[0]", "warmup=1"), 32 + 30);
  assert_int_equal(ready_cycle("r8 = load float4 x[4 * lane]\nb = load tile[0]", "warmup=1"), 4 + 20);
}

// The four lines leave in cycles 0 to 3. When the last is back, the first of four wavefronts goes.
static void a_miss_takes_the_data_path_when_its_data_arrive(void **state) {
  (void)state;
  const char *code = "reg float4 v\nv = load x[4 * lane]\nd = fp32 v.x";
  run_warp(code, "");
  assert_int_equal(wait_after(0), 3 + 300 + 3);
  run_warp(code, "l1_bytes_per_clock=32");
  assert_int_equal(wait_after(0), 3 + 300 + 3 * 4);
}

// A line's bank is the exclusive or of its number's digits in base 4.
static void lines_in_one_tag_bank_are_looked_up_in_turn(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("b = load x[33 * lane] when lane < 4", "warmup=1"), 30);
  assert_int_equal(ready_cycle("b = load x[513 * lane] when lane < 4", "warmup=1"), 30);     // 000, 100, 200, 300
  assert_int_equal(ready_cycle("b = load x[161 * lane] when lane < 4", "warmup=1"), 30 + 3); // 00, 11, 22, 33
  assert_int_equal(ready_cycle("b = load x[33 * lane]", "warmup=1"), 30 + 32 / 4 - 1);
  assert_int_equal(ready_cycle("b = load x[33 * lane]", "warmup=1 l1_tags_per_clock=2"), 30 + 32 / 2 - 1);
  assert_int_equal(ready_cycle("b = load x[33 * lane]", "warmup=1 l1_tags_per_clock=1"), 30 + 32 - 1);
  // The next instruction has to wait for the tags.
  assert_int_equal(ready_cycle("a = load x[33 * lane]\nb = load x[0]", "warmup=1"), 32 / 4 + 30);
}

// For how long an access keeps the data path from a second warp's, which goes to another scheduler.
static uint64_t data_path_cycles(const char *access, const char *settings) {
  char code[256];
  snprintf(code, sizeof code,
           "reg double e\nshared double wide[512]\nif warp == 0 {\n%s\n} else {\nb = load tile[0]\nd = fp32 b\n}",
           access);
  run(kernel_of("warps = 2", code), settings);
  return issues[issue_count - 1].cycle - 20;
}

// The way to the registers takes 2 cycles for a word of each lane, and the banks 1 cycle for a pass.
static void banks_that_are_wider_than_the_data_path_hide_conflicts(void **state) {
  (void)state;
  const char *wide = "schedulers=2 ldst_lanes=64 warmup=1 l1_bytes_per_clock=64 l1_bank_bytes_per_clock=128";
  assert_int_equal(data_path_cycles("a = load tile[lane]", wide), 2);
  assert_int_equal(data_path_cycles("a = load tile[2 * lane]", wide), 2);
  assert_int_equal(data_path_cycles("a = load tile[32 * lane]", wide), 32);
  assert_int_equal(data_path_cycles("a = load x[8 * lane]", wide), 8);
  assert_int_equal(data_path_cycles("e = load wide[lane]", wide), 4);
  assert_int_equal(data_path_cycles("e = load wide[4 * lane]", wide), 8);
  assert_int_equal(data_path_cycles("a = load tile[32 * lane]", "schedulers=2 ldst_lanes=64 l1_bytes_per_clock=64"),
                   64);
}

// 16 sectors are 4 whole lines, or 16 reads of one sector. The next load waits for the first answer.
static void the_sectors_in_flight_limit_wide_reads_sooner(void **state) {
  (void)state;
  run_warp("unroll i < 20 {\nr[i] = load x[32 * i + lane]\n}", "sectors_in_flight=16");
  assert_int_equal(issues[3].cycle, 3);
  assert_int_equal(issues[4].cycle, 300);
  run_warp("unroll i < 20 {\nr[i] = load x[32 * i]\n}", "sectors_in_flight=16");
  assert_int_equal(issues[15].cycle, 15);
  assert_int_equal(issues[16].cycle, 300);
}

// A hit takes 31 cycles in these chases, since the miss before it has the data path in the cycle of its issue.
static void the_least_recently_used_line_goes_first(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0..8 | 1 0", ONE_SET), "31 100");
  assert_string_equal(chase_lines("0..7 0 8 | 0 1", ONE_SET), "31 100");
}

// Line 0 is hit once. Without a bonus, the eighth fill after that evicts it. With a bonus of 4 it counts as used
// together with line 4, so lines 8 to 10 evict lines 1 to 3, and lines 11 and 12 evict those two.
static void a_line_that_was_hit_outlasts_more_fills(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0 0 1..8 | 0", ONE_SET), "100");
  assert_string_equal(chase_lines("0 0 1..10 | 0", ONE_SET "l1_reuse_bonus=4"), "31");
  assert_string_equal(chase_lines("0 0 1..12 | 0", ONE_SET "l1_reuse_bonus=4"), "100");
  // To ask for another sector of the line is no hit.
  assert_string_equal(chase_after("b = load x[8]", LINE_FLOATS, "0..8 | 0", ONE_SET "l1_reuse_bonus=4"), "100");
  // The bonus counts for each eight lines of the cache. With two sets, it lasts for about 2 * (8 + 8) fills.
  assert_string_equal(chase_lines("0 0 1..28 | 0", "l1_kib=2 l1_reuse_bonus=8"), "31");
  assert_string_equal(chase_lines("0 0 1..36 | 0", "l1_kib=2 l1_reuse_bonus=8"), "100");
}

// Each miss holds a line, and 7 of a set's 8 lines may be held. The next load waits for the first answer.
static void the_lines_of_l1_limit_the_loads_in_flight(void **state) {
  (void)state;
  const char *code = "unroll i < 60 {\nr[i] = load x[32 * i]\n}";
  run_warp(code, "l1_kib=8");
  assert_int_equal(issues[8 * 7 - 1].cycle, 8 * 7 - 1);
  assert_int_equal(issues[8 * 7].cycle, 300);
  run_warp(code, ONE_SET); // there is always room for the 32 lines of one instruction
  assert_int_equal(issues[31].cycle, 31);
  assert_int_equal(issues[32].cycle, 300);
  run_warp(code, "l1_kib=8 l1_caches_global=0");
  assert_int_equal(issues[59].cycle, 59);
}

static void a_store_leaves_its_whole_sectors_in_l1(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("store x[lane], a\nb = load x[0]", ""), 1 + 30);
  // Part of a sector is of no use, so the load follows the store's two flits to L2.
  assert_int_equal(ready_cycle("store x[0], a\nb = load x[0]", ""), 2 + 100);
}

// The link to L2 takes a flit a cycle, and a warp ends when its last flit has left.
static void a_write_takes_a_flit_for_each_sector_and_one_for_a_mask(void **state) {
  (void)state;
  assert_int_equal(run_warp("store x[lane], a", "").active_cycles, 4);
  assert_int_equal(run_warp("store x[lane], a when lane > 0", "").active_cycles, 4 + 1);
  // L1 completes a sector that it holds, but the mask still takes its turn on the SM's link.
  assert_int_equal(run_warp("a = load x[lane]\nstore x[lane], a when lane > 0", "").active_cycles, 300 + 4 + 1);
  // An atomic on several sectors takes a flit for its operation.
  assert_int_equal(run_warp("atomic x[lane], a when lane < 8", "").active_cycles, 1);
  assert_int_equal(run_warp("atomic x[lane], a", "").active_cycles, 4 + 1);
}

// The write of y leaves in cycle 0 and that of x in cycle 4. The third store comes in cycle 2.
static void a_store_joins_a_write_that_is_still_waiting_to_leave(void **state) {
  (void)state;
  Result result = run_warp("store y[lane], a\nstore x[lane], a\nstore x[lane], a", "");
  assert_int_equal(result.counters.l1_store_sectors, 3 * 4);
  assert_int_equal(result.counters.l2_write_sectors, 2 * 4);
  assert_int_equal(result.active_cycles, 2 * 4);
  result = run_warp("store y[lane], a\nstore x[lane], a\nstore y[lane], a", "");
  assert_int_equal(result.counters.l2_write_sectors, 3 * 4);
  // The waiting write must cover the store's sectors, and L1 must hold them whole.
  result = run_warp("a = load x[lane]\nstore y[lane], a\nstore x[0], a\nstore x[8], a", "");
  assert_int_equal(result.counters.l2_write_sectors, 4 + 1 + 1);
  result = run_warp("store y[lane], a\nstore x[0], a\nstore x[1], a", "");
  assert_int_equal(result.counters.l2_write_sectors, 4 + 1 + 1);
}

// From cycle 300, the store holds the tags for 8 cycles, and the link for 32 lines of two flits.
static void a_backlog_of_requests_holds_up_hits(void **state) {
  (void)state;
  const char *code = "a = load y[0]\nstore x[33 * lane], a\nb = load y[0]";
  assert_int_equal(ready_cycle(code, "l1_miss_queue=64"), 300 + 8 + 30);
  assert_int_equal(ready_cycle(code, "l1_miss_queue=10"), 300 + (64 - 10) + 30);
}

static void a_warp_ends_when_its_stores_have_drained(void **state) {
  (void)state;
  assert_int_equal(run_warp("store x[lane], a", "store_drain_latency=500").active_cycles, 4 + 500);
  assert_int_equal(run_warp("a = load x[lane]", "store_drain_latency=500").active_cycles, 300 + 1); // the data path
}

static void an_atomic_goes_past_l1_and_is_awaited_only_for_its_old_value(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("a = load x[0]\nb = atomic x[0], a", ""), 300 + 100);
  assert_int_equal(run_warp("atomic x[0], a", "").active_cycles, 1);
}

#define SPILL "local float spill[4]\n"

static void local_memory_is_always_cached_and_part_of_a_sector_serves(void **state) {
  (void)state;
  const char *code = SPILL "store spill[0], a when lane == 0\nb = load spill[0] when lane == 0";
  assert_int_equal(ready_cycle(code, "l1_caches_global=0"), 1 + 30);
  // So L1 cannot tell whether it holds a sector whole, and a partial store always takes the flit for its mask.
  assert_int_equal(run_warp(SPILL "a = load spill[0]\nstore spill[0], a when lane > 0", "").active_cycles, 300 + 4 + 1);
}

// A word of each lane makes one line.
static void each_warp_slot_has_local_memory_of_its_own(void **state) {
  (void)state;
  const char *code = SPILL "a = load spill[0]\nb = load x[lane]";
  Result result = run(kernel_of("blocks = 2, warps = 3", code), "sms=2");
  assert_int_equal(result.counters.dram_read_bytes, (2 * 3 + 1) * LINE_BYTES);
  result = run(kernel_of("blocks = 2, warps = 3", code), "blocks_per_sm=1"); // both blocks use the same slots
  assert_int_equal(result.counters.dram_read_bytes, (3 + 1) * LINE_BYTES);
}

static void a_copy_past_l1_takes_none_of_its_lines_and_one_wavefront(void **state) {
  (void)state;
  const char *code = "unroll i < 60 {\ncopy_async float x[32 * i]\n}";
  run_warp(code, "l1_kib=8");
  assert_int_equal(issues[8 * 7].cycle, 300);
  run(with_flags(kernel_of("warps = 1", code), CLASS_GLOBAL_LOAD, FLAG_BYPASS_L1), "l1_kib=8");
  assert_int_equal(issues[59].cycle, 59);
  // At 4 bytes a cycle, a wavefront takes 32 cycles. The 32 lanes of this copy all name one bank.
  code = "copy_async float x[32 * lane]";
  uint64_t through_l1 = run_warp(code, "l1_bytes_per_clock=4 l1_latency=1").active_cycles;
  Result past = run(with_flags(kernel_of("warps = 1", code), CLASS_GLOBAL_LOAD, FLAG_BYPASS_L1),
                    "l1_bytes_per_clock=4 l1_latency=1");
  assert_int_equal(through_l1 - past.active_cycles, 31 * 32);
}

// The store has four sectors, in four lines and one wavefront.
static void the_sectors_of_a_write_are_read_out_over_the_data_path(void **state) {
  (void)state;
  const char *code = "store x[lane % 8 + 40 * (lane / 8)], a\nb = load tile[lane]";
  assert_int_equal(ready_cycle(code, ""), 1 + 20);
  assert_int_equal(ready_cycle(code, "store_wavefronts=2"), 1 + 2 + 20);
}

static void a_miss_waits_for_the_store_before_it_but_a_hit_does_not(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("store x[lane], a\nb = load y[0]", "store_latency=50"), 50 + 300);
  assert_int_equal(ready_cycle("store x[lane], a\nb = load x[0]", "store_latency=50"), 1 + 30);
}

static void a_constant_may_hold_up_a_global_load(void **state) {
  (void)state;
  const char *code = "a = constant\nb = load x[0]";
  assert_int_equal(ready_cycle(code, ""), 1 + 300);
  assert_int_equal(ready_cycle(code, "constant_interval=9"), 9 + 300);
  assert_int_equal(run_warp("a = constant", "constant_latency=1 constant_interval=16").cycles, 16); // its turn must end
  assert_int_equal(ready_cycle("a = constant\nb = load tile[0]", "constant_interval=9"), 1 + 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(a_full_queue_holds_up_the_next_memory_instruction),
                                     ENGINE_TEST(each_further_wavefront_adds_to_the_latency),
                                     ENGINE_TEST(shared_memory_and_l1_take_turns_on_one_data_path),
                                     ENGINE_TEST(a_miss_takes_the_data_path_when_its_data_arrive),
                                     ENGINE_TEST(lines_in_one_tag_bank_are_looked_up_in_turn),
                                     ENGINE_TEST(banks_that_are_wider_than_the_data_path_hide_conflicts),
                                     ENGINE_TEST(the_sectors_in_flight_limit_wide_reads_sooner),
                                     ENGINE_TEST(the_least_recently_used_line_goes_first),
                                     ENGINE_TEST(a_line_that_was_hit_outlasts_more_fills),
                                     ENGINE_TEST(the_lines_of_l1_limit_the_loads_in_flight),
                                     ENGINE_TEST(a_store_leaves_its_whole_sectors_in_l1),
                                     ENGINE_TEST(a_write_takes_a_flit_for_each_sector_and_one_for_a_mask),
                                     ENGINE_TEST(a_store_joins_a_write_that_is_still_waiting_to_leave),
                                     ENGINE_TEST(a_backlog_of_requests_holds_up_hits),
                                     ENGINE_TEST(a_warp_ends_when_its_stores_have_drained),
                                     ENGINE_TEST(an_atomic_goes_past_l1_and_is_awaited_only_for_its_old_value),
                                     ENGINE_TEST(local_memory_is_always_cached_and_part_of_a_sector_serves),
                                     ENGINE_TEST(each_warp_slot_has_local_memory_of_its_own),
                                     ENGINE_TEST(a_copy_past_l1_takes_none_of_its_lines_and_one_wavefront),
                                     ENGINE_TEST(the_sectors_of_a_write_are_read_out_over_the_data_path),
                                     ENGINE_TEST(a_miss_waits_for_the_store_before_it_but_a_hit_does_not),
                                     ENGINE_TEST(a_constant_may_hold_up_a_global_load)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
