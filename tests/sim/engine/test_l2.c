// L2, against answers worked out by hand. latencies.h explains the machine and the indexes.
#include "tests/sim/engine/latencies.h"

#include <stdio.h>

#define NO_L1 "l1_caches_global=0 "
#define ONE_SET NO_L1 "l2_kib=2 " // of 16 lines

// For SM 0, the page of lines 0 to 31 is near, and the next page, from x[1024] on, is far. As dram_latency is the mean
// of both, a miss takes 300 - 30 cycles if it is near and 300 + 30 if it is far.
#define TWO_HALVES NO_L1 "l2_partitions=2 l2_far_latency=60 "

#define SLOW_L2 "l2_clock_mhz=100 reference_l2_clock_mhz=100 " // its latencies stay as they are

// Four requests for a sector leave in cycles 0 to 3.
static void reads_of_one_slice_take_turns(void **state) {
  (void)state;
  const char *one_slice = "b = load x[33 * lane] when lane < 4", *four_slices = "b = load x[129 * lane] when lane < 4";
  assert_int_equal(ready_cycle(one_slice, NO_L1 "warmup=1 l2_bytes_per_clock=4"), 3 * 8 + 100);
  assert_int_equal(ready_cycle(four_slices, NO_L1 "warmup=1 l2_bytes_per_clock=4"), 3 + 100);
  assert_int_equal(ready_cycle("a = load x[lane]\nb = load x[32]", NO_L1 "warmup=1 l2_bytes_per_clock=4"), 4 * 8 + 100);
  // However wide it is, a slice takes one request in each of its clocks.
  assert_int_equal(ready_cycle(one_slice, NO_L1 SLOW_L2 "warmup=1"), 3 * 10 + 100);
}

// Twelve neighbouring pieces of 512 bytes each find a slice free, though 12 is no power of two.
static void neighbouring_lines_use_all_slices_before_any_twice(void **state) {
  (void)state;
  for (int first = 0; first < 48; first += 12) {
    char load[64];
    snprintf(load, sizeof load, "b = load x[128 * %d + 129 * lane] when lane < 12", first);
    assert_int_equal(ready_cycle(load, NO_L1 "warmup=1 l2_slices=12 l2_bytes_per_clock=1"), 11 + 100);
  }
}

// An L2 clock is 10 cycles here. The load waits for the slice, and hits what the store left.
static void a_write_holds_its_slice_for_a_clock_a_flit_and_at_least_one_and_a_half(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("store x[lane], a\nb = load x[0]", NO_L1 SLOW_L2), 4 * 10 + 100);
  assert_int_equal(ready_cycle("store x[lane], a when lane < 8\nb = load x[0]", NO_L1 SLOW_L2), 15 + 100);
}

// How long some atomics hold their slice, as a load behind them sees it. An L2 clock is 10 cycles.
static uint64_t slice_cycles(const char *type, const char *atomics) {
  const char *code = arena_printf(&arena, "global %s sum[32]\na = load sum[lane]\n%s\nb = load sum[0]", type, atomics);
  return ready_cycle(code, NO_L1 SLOW_L2 "atomic_interval=2 float_atomic_interval=5") - 300 - 100;
}

// The first operation on a word costs what a write does, and each further one an interval.
static void atomics_on_one_word_follow_one_another(void **state) {
  (void)state;
  assert_int_equal(slice_cycles("int", "atomic sum[0], a"), 15 + 31 * 20);
  assert_int_equal(slice_cycles("float", "atomic sum[0], a"), 15 + 31 * 50);
  assert_int_equal(slice_cycles("int", "atomic sum[lane], a"), 4 * 10);
  assert_int_equal(slice_cycles("int", "atomic sum[lane / 2], a"), 2 * 10 + 2 * 20); // two sectors, each twice
}

static void an_atomic_waits_for_the_last_one_on_its_sector(void **state) {
  (void)state;
  assert_int_equal(slice_cycles("int", "unroll i < 3 {\natomic sum[0], a when lane == 0\n}"), 15 + 2 * 20);
  assert_int_equal(slice_cycles("float", "unroll i < 3 {\natomic sum[0], a when lane == 0\n}"), 15 + 2 * 50);
  assert_int_equal(slice_cycles("int", "unroll i < 3 {\natomic sum[8 * i], a when lane == 0\n}"), 3 * 15);
}

static void a_miss_fetches_the_aligned_piece_of_the_fill_size(void **state) {
  (void)state;
  assert_string_equal(chase_after("", SECTOR_FLOATS, "0..3", "l2_fill_bytes=32"), "300 300 300 300");
  assert_string_equal(chase_after("", SECTOR_FLOATS, "1 2 0 3", "l2_fill_bytes=64"), "300 300 100 100");
  assert_string_equal(chase_after("", SECTOR_FLOATS, "2 0 1 3", "l2_fill_bytes=128"), "300 100 100 100");
  // A sector that L2 has is not fetched again, and only the sector that was asked for counts as a miss.
  Result result = run_warp("store x[lane], a when lane < 8\nb = load x[8]", "l2_fill_bytes=128");
  assert_int_equal(result.counters.dram_read_bytes, 3 * SECTOR_BYTES);
  assert_int_equal(result.counters.l2_miss_sectors, 1);
}

static void a_read_waits_for_a_fill_of_its_own_sector_only(void **state) {
  (void)state;
  // Both are back in cycle 300, and take L1's data path in turn.
  assert_int_equal(ready_cycle("a = load x[0]\nb = load x[0]", NO_L1), 300 + 1);
  assert_int_equal(last_latency("a = load x[0]\nc = load x[8] after a\nb = load x[0]", NO_L1), 100);
}

// The hand goes round the lines in the order of their fills.
static void a_line_that_was_used_again_gets_a_second_chance(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0..16 | 1 0", ONE_SET), "100 300");
  assert_string_equal(chase_lines("0..15 0 16 | 0 1", ONE_SET), "100 300");
  // Lines 16 to 30 evict lines 1 to 15. Then the hand is back at line 0, whose chance is spent.
  assert_string_equal(chase_lines("0..15 0 16..30 | 0", ONE_SET), "100");
  assert_string_equal(chase_lines("0..15 0 16..31 | 0", ONE_SET), "300");
  // If all were used again, the hand goes full circle and evicts line 0, although that was used last.
  assert_string_equal(chase_lines("0..15 15..0 16 | 15 0", ONE_SET), "100 300");
}

// The store and lines 0 to 14 fill the set. Line 15 evicts the store's line, and line 16 a clean one.
static void a_miss_that_evicts_a_dirty_line_takes_longer(void **state) {
  (void)state;
  assert_string_equal(chase_after("store y[lane], a", LINE_FLOATS, "0..13 | 14..16", ONE_SET "l2_eviction_latency=70"),
                      "300 370 300");
}

// The bytes that some writes to y move to and from DRAM, when 32 other lines then push them out of L2.
static Counters traffic_of(const char *writes) {
  Counters counters = run_warp(arena_printf(&arena, "%s\nb = load x[33 * lane]", writes), ONE_SET).counters;
  counters.dram_read_bytes -= 32 * SECTOR_BYTES;
  return counters;
}

static void a_partly_written_sector_is_read_before_it_is_written_back(void **state) {
  (void)state;
  static const struct {
    const char *writes;
    uint64_t sectors_read;
    uint64_t sectors_written;
  } cases[] = {{"store y[lane], a when lane < 16", 0, 2},
               {"store y[lane], a when lane < 7", 1, 1},
               {"store y[lane], a when lane < 7\nstore y[7], a", 0, 1}, // the two make a whole sector
               {"store y[lane], a when lane < 6\nstore y[7], a", 1, 1}, // the two leave a word out
               {"a = load y[0]\nstore y[0], a", 1, 1},                  // the load has read it already
               {"atomic y[0], a", 1, 1},
               {"a = load y[0]", 1, 0}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Counters counters = traffic_of(cases[i].writes);
    assert_int_equal(counters.dram_read_bytes, cases[i].sectors_read * SECTOR_BYTES);
    assert_int_equal(counters.dram_write_bytes, cases[i].sectors_written * SECTOR_BYTES);
  }
  assert_int_equal(run_warp("store y[0], a", ONE_SET).counters.dram_read_bytes, 0); // not before it is evicted
}

static void a_line_of_the_other_half_takes_longer(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0 32", TWO_HALVES), "270 330");
  assert_string_equal(chase_lines("0 32", NO_L1 "l2_far_latency=60"), "300 300");
  // SM 8 is in the second cluster, which goes through the other half.
  assert_string_equal(
      block_latencies("blocks = 9, warps = 1", "a = load x[32 * block]", TWO_HALVES "sms=9 block_interval=2"),
      "270 270 270 270 270 270 270 270 330");
}

static void the_near_half_keeps_a_copy_of_what_it_reads_or_writes(void **state) {
  (void)state;
  assert_string_equal(chase_lines("32 32", TWO_HALVES), "330 100");
  assert_string_equal(chase_after("store x[1024 + lane], a", LINE_FLOATS, "0 | 32", TWO_HALVES), "100");
  // An atomic brings the line into its home, and leaves no copy.
  assert_string_equal(chase_after("b = atomic x[1024], a", LINE_FLOATS, "32 32", TWO_HALVES), "160 100");
  // A read of a copy that is on its way waits for it. The two loads then take L1's data path in turn.
  assert_int_equal(ready_cycle("a = load x[1024]\nb = load x[1024]", TWO_HALVES), 330 + 1);
}

// Each half is one set of 16 lines here. Eight near lines and eight copies fill the near half.
static void copies_take_room_from_the_lines_of_the_near_half(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0..7 32..39 | 0", TWO_HALVES "l2_kib=4"), "100");
  assert_string_equal(chase_lines("0..7 32..40 | 0", TWO_HALVES "l2_kib=4"), "270");
}

static void the_near_half_acknowledges_a_write_but_an_old_value_comes_from_the_home(void **state) {
  (void)state;
  run_warp("store x[1024], a\nstore x[0], a", TWO_HALVES "stores_in_flight=1");
  assert_string_equal(issue_cycles(), "0 100");
  assert_int_equal(last_latency("a = load x[0]\nb = atomic x[0], a", TWO_HALVES), 100);
  assert_int_equal(last_latency("a = load x[1024]\nb = atomic x[1024], a", TWO_HALVES), 100 + 60);
}

// At 4 bytes a clock, a sector holds the link for 8 cycles.
static void sectors_take_turns_on_the_link_between_the_halves(void **state) {
  (void)state;
  const char *settings = TWO_HALVES "l2_link_bytes_per_clock=4";
  assert_int_equal(ready_cycle("b = load x[33 * lane] when lane < 4", settings), 3 + 270);
  assert_int_equal(ready_cycle("b = load x[1024 + 33 * lane] when lane < 4", settings), 3 * 8 + 330);
  assert_int_equal(ready_cycle("b = load x[1024 + 129 * lane] when lane < 4", settings), 3 + 330); // a link each
  assert_int_equal(ready_cycle("store x[1024 + lane], a\nb = load x[1056]", settings), 4 * 8 + 330);
}

// With one slice in each half, a read holds both for 32 cycles. An atomic needs only the home's.
static void a_far_read_holds_a_slice_in_each_half(void **state) {
  (void)state;
  const char *settings = TWO_HALVES "l2_slices=2 l2_bytes_per_clock=1";
  assert_int_equal(ready_cycle("a = load x[1024]\nb = load x[0]", settings), 32 + 270);
  assert_int_equal(ready_cycle("a = load x[1024]\nb = atomic x[1056], c", settings), 32 + 330);
  assert_int_equal(ready_cycle("a = load x[0]\nb = atomic x[1056], c", settings), 1 + 330);
}

static void a_load_may_ask_l2_to_fetch_its_whole_line(void **state) {
  (void)state;
  const Kernel *kernel = kernel_of("warps = 1", "a = load x[0]\nb = load x[24] after a\nc = fp32 b");
  Result result = run(with_flags(kernel, CLASS_GLOBAL_LOAD, FLAG_WHOLE_LINE), "l2_fill_bytes=32");
  assert_string_equal(issue_cycles(), "0 300 400");
  assert_int_equal(result.counters.dram_read_bytes, LINE_BYTES);
  assert_int_equal(result.counters.l2_read_sectors, 2);
}

// Of a hit's 100 cycles, 30 are in L1 and 70 on L2's clock. DRAM adds 200 at any L2 clock.
static void the_latency_of_l2_follows_its_clock(void **state) {
  (void)state;
  const char *load = "b = load x[0]";
  assert_int_equal(ready_cycle(load, NO_L1 "warmup=1 l2_clock_mhz=2000"), 30 + 35);
  assert_int_equal(ready_cycle(load, NO_L1 "warmup=1 l2_clock_mhz=500"), 30 + 140);
  assert_int_equal(ready_cycle(load, NO_L1 "warmup=1 l2_clock_mhz=500 reference_l2_clock_mhz=500"), 100);
  assert_int_equal(ready_cycle(load, NO_L1 "warmup=1 l2_clock_mhz=2000 clock_mhz=2000"), 100);
  assert_int_equal(ready_cycle(load, NO_L1 "l2_clock_mhz=2000"), 30 + 35 + 200);
  assert_int_equal(ready_cycle(load, NO_L1 "l2_clock_mhz=500"), 30 + 140 + 200);
}

static void an_l2_too_slow_for_any_run_ends_at_max_cycles(void **state) {
  (void)state;
  Result result = try_run(kernel_of("warps = 2", "a = load x[lane]\nstore y[lane], a\nb = load y[lane]"),
                          "clock_mhz=100000 reference_clock_mhz=1 l2_clock_mhz=1 reference_l2_clock_mhz=100000 "
                          "l2_latency=100000 l2_partitions=2 l2_far_latency=100000 l2_latency_spread=100000 "
                          "l2_sector_latency=1000 max_cycles=100000000000");
  assert_int_equal(result.reason, REASON_MAX_CYCLES);
}

// Four of the set's 16 lines may be dirty, so six stores write back the first two. Those stay in L2.
static void a_set_with_too_many_dirty_lines_writes_the_oldest_back(void **state) {
  (void)state;
#define SIX_STORES "unroll i < 6 {\nstore x[32 * i + lane], a\n}\n"
  assert_int_equal(run_warp(SIX_STORES, ONE_SET).counters.dram_write_bytes, 0);
  assert_int_equal(run_warp(SIX_STORES, ONE_SET "l2_dirty_share=0.25").counters.dram_write_bytes, 2 * LINE_BYTES);
  Counters counters =
      run_warp(SIX_STORES "store x[64 + lane], a\nb = load x[lane]", ONE_SET "l2_dirty_share=0.25").counters;
  assert_int_equal(counters.dram_write_bytes, 2 * LINE_BYTES);
  assert_int_equal(counters.dram_read_bytes, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ENGINE_TEST(the_latency_of_l2_follows_its_clock),
      ENGINE_TEST(an_l2_too_slow_for_any_run_ends_at_max_cycles),
      ENGINE_TEST(reads_of_one_slice_take_turns),
      ENGINE_TEST(neighbouring_lines_use_all_slices_before_any_twice),
      ENGINE_TEST(a_write_holds_its_slice_for_a_clock_a_flit_and_at_least_one_and_a_half),
      ENGINE_TEST(atomics_on_one_word_follow_one_another),
      ENGINE_TEST(an_atomic_waits_for_the_last_one_on_its_sector),
      ENGINE_TEST(a_miss_fetches_the_aligned_piece_of_the_fill_size),
      ENGINE_TEST(a_read_waits_for_a_fill_of_its_own_sector_only),
      ENGINE_TEST(a_line_that_was_used_again_gets_a_second_chance),
      ENGINE_TEST(a_miss_that_evicts_a_dirty_line_takes_longer),
      ENGINE_TEST(a_partly_written_sector_is_read_before_it_is_written_back),
      ENGINE_TEST(a_line_of_the_other_half_takes_longer),
      ENGINE_TEST(the_near_half_keeps_a_copy_of_what_it_reads_or_writes),
      ENGINE_TEST(copies_take_room_from_the_lines_of_the_near_half),
      ENGINE_TEST(the_near_half_acknowledges_a_write_but_an_old_value_comes_from_the_home),
      ENGINE_TEST(sectors_take_turns_on_the_link_between_the_halves),
      ENGINE_TEST(a_far_read_holds_a_slice_in_each_half),
      ENGINE_TEST(a_load_may_ask_l2_to_fetch_its_whole_line),
      ENGINE_TEST(a_set_with_too_many_dirty_lines_writes_the_oldest_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
