// DRAM, against answers worked out by hand. latencies.h explains the machine and the indexes.
// A load's latency is 300 cycles from the time when the channel turns to its last request.
#include "tests/sim/engine/latencies.h"
#include <stdio.h>

// At 4 bytes a cycle, a sector takes 8 cycles.
#define SLOW_CHANNEL "l1_caches_global=0 dram_channels=1 dram_gbps=4 "
// Opening a row takes 16 cycles.
#define SLOW_ROWS SLOW_CHANNEL "dram_row_bytes_lost=64 "
// A channel pauses for a tenth of the time. That adds 600 / 2 / 10 cycles to the mean read, so one that meets no pause
// takes 300 - 30.
#define REFRESHING "dram_refresh_latency=600 dram_refresh_interval=6000 "

#define READ_ONE_ROW "b = load x[33 * lane] when lane < 4"
#define READ_FOUR_ROWS "b = load x[129 * lane] when lane < 4"

static void sectors_take_turns_on_their_channel(void **state) {
  (void)state;
  assert_int_equal(ready_cycle(READ_ONE_ROW, SLOW_CHANNEL), 3 * 8 + 300);
  assert_int_equal(ready_cycle("a = load x[lane]\nb = load y[0]", SLOW_CHANNEL), 4 * 8 + 300);
  assert_int_equal(ready_cycle(READ_ONE_ROW, SLOW_CHANNEL "dram_efficiency=0.5"), 3 * 16 + 300);
  // Four such channels take a row each, and the last request leaves the SM in cycle 3.
  assert_int_equal(ready_cycle(READ_FOUR_ROWS, "dram_channels=4 dram_gbps=16"), 3 + 300);
  assert_int_equal(ready_cycle(READ_ONE_ROW, "dram_channels=4 dram_gbps=16"), 3 * 8 + 300);
}

static void a_read_that_opens_a_row_holds_the_channel_longer(void **state) {
  (void)state;
  assert_int_equal(ready_cycle(READ_ONE_ROW, SLOW_ROWS), 16 + 3 * 8 + 300);
  assert_int_equal(ready_cycle(READ_FOUR_ROWS, SLOW_ROWS), 3 * 16 + 3 * 8 + 300);
}

static void recent_rows_stay_open(void **state) {
  (void)state;
#define READ_THEIR_NEXT_LINES "\nb = load x[32 + 129 * lane] when lane < 4"
  assert_int_equal(last_latency(READ_FOUR_ROWS READ_THEIR_NEXT_LINES, SLOW_ROWS), 3 * 8 + 300);
  // A channel remembers 256 rows, so 1,024 others push the four out.
  const char *code = READ_FOUR_ROWS "\nunroll i < 32 {\nb = load y[4096 * i + 129 * lane]\n}" READ_THEIR_NEXT_LINES;
  assert_int_equal(last_latency(code, SLOW_ROWS), 3 * 16 + 3 * 8 + 300);
}

// The lanes of the first load read 16 bytes each, so 32 of them read a whole row and 30 leave its last sector out.
static void a_row_that_is_read_to_its_end_hides_one_opening(void **state) {
  (void)state;
#define READ_ROW_WHEN(lanes) "r8 = load float4 y[4 * lane] when " lanes "\n" READ_FOUR_ROWS " after r8"
  assert_int_equal(last_latency(READ_ROW_WHEN("lane < 32"), SLOW_ROWS), 2 * 16 + 3 * 8 + 300);
  assert_int_equal(last_latency(READ_ROW_WHEN("lane < 30"), SLOW_ROWS), 3 * 16 + 3 * 8 + 300);
}

// L2 is one set, full of dirty lines. Each miss after this writes one of them back before it reads.
#define DIRTY_L2(lanes) "unroll i < 16 {\nstore y[32 * i + lane], a when " lanes "\n}\n"

static void a_write_back_takes_the_time_of_a_whole_line(void **state) {
  (void)state;
  assert_string_equal(chase_after(DIRTY_L2("lane < 32"), LINE_FLOATS, "0 | 1", SLOW_CHANNEL "l2_kib=2"), "332");
  assert_string_equal(chase_after(DIRTY_L2("lane < 8"), LINE_FLOATS, "0 | 1", SLOW_CHANNEL "l2_kib=2"), "332");
}

// A turn takes 20 cycles here, and a write-back 32.
static void a_channel_loses_time_when_it_turns_from_reading_to_writing(void **state) {
  (void)state;
  const char *settings = SLOW_CHANNEL "l2_kib=2 dram_turn_bytes_lost=80";
  assert_string_equal(chase_after(DIRTY_L2("lane < 32"), LINE_FLOATS, "0 | 1 2", settings), "352 352");
  // Two stores and a load cause three write-backs in a row, with one turn. The load issues 2 cycles after the first.
  const char *code =
      DIRTY_L2("lane < 32") "a = load x[0]\nstore x[32 + lane], a\nstore x[64 + lane], a\nb = load x[96]";
  assert_int_equal(last_latency(code, settings), 20 + 3 * 32 - 2 + 300);
}

static uint64_t latency_at(int cycle, const char *load, const char *settings) {
  char all[256];
  snprintf(all, sizeof all, REFRESHING "block_start_latency=%d %s", cycle, settings);
  return last_latency(load, all);
}

// A lone channel pauses from cycle 6,000 to 6,600, from 12,000 to 12,600, and so on.
static void a_read_waits_for_the_end_of_a_refresh(void **state) {
  (void)state;
  const char *load = "b = load x[0]";
  assert_int_equal(latency_at(5999, load, "dram_channels=1"), 270);
  assert_int_equal(latency_at(6000, load, "dram_channels=1"), 600 + 270);
  assert_int_equal(latency_at(6400, load, "dram_channels=1"), 200 + 270);
  assert_int_equal(latency_at(6600, load, "dram_channels=1"), 270);
  assert_int_equal(latency_at(18400, load, "dram_channels=1"), 200 + 270);
  // At twice the clock, all but the 30 cycles in L1 count double.
  assert_int_equal(latency_at(12000, load, "dram_channels=1 clock_mhz=2000"), 30 + 2 * (600 + 270 - 30));
}

// Of two channels, the one with row 0 pauses in cycle 3,000, and the one with row 1 in cycle 6,000.
static void channels_refresh_in_turn(void **state) {
  (void)state;
  assert_int_equal(latency_at(3000, "b = load x[0]", "dram_channels=2"), 600 + 270);
  assert_int_equal(latency_at(3000, "b = load x[128]", "dram_channels=2"), 270);
  assert_int_equal(latency_at(6000, "b = load x[0]", "dram_channels=2"), 270);
  assert_int_equal(latency_at(6000, "b = load x[128]", "dram_channels=2"), 600 + 270);
}

// Two of the four sectors start before cycle 6,000.
static void a_refresh_pushes_waiting_work_back_by_its_whole_length(void **state) {
  (void)state;
  assert_int_equal(latency_at(5990, READ_ONE_ROW, SLOW_CHANNEL), 3 * 8 + 600 + 270);
  // At 8 cycles a byte, a row's opening and its first sector last through two pauses.
  const char *settings = "dram_channels=1 dram_gbps=0.125 dram_row_bytes_lost=2048";
  assert_int_equal(latency_at(0, "b = load x[33 * lane] when lane < 2", settings), (2048 + 32) * 8 + 2 * 600 + 270);
}

// Refreshes leave 0.9 of the time. An efficiency of 0.45 is half of that, so a sector takes twice its 8 cycles.
static void the_efficiency_includes_what_refreshes_cost(void **state) {
  (void)state;
  assert_int_equal(latency_at(0, READ_ONE_ROW, SLOW_CHANNEL "dram_efficiency=0.45"), 3 * 16 + 270);
  assert_int_equal(latency_at(0, READ_ONE_ROW, SLOW_CHANNEL "dram_efficiency=0.95"), 3 * 8 + 270);
}

// The mean of 2,048 even draws from 101 values has a standard deviation of 0.64.
static void the_latency_of_a_line_varies_about_the_mean(void **state) {
  (void)state;
  Result result = run_warp("for i < 2048 {\na = load x[32 * i] after a\n}", "dram_latency_spread=100");
  assert_latencies_spread(300 - 50, 300 + 50);
  assert_figure_in(result, "load_latency", 300 - 2, 300 + 2);
}

// Each trip's last load finds a backlog of 32 - 4 cycles, from the line before it. The next trip waits for it.
static void a_new_row_waits_longer_at_a_busy_channel(void **state) {
  (void)state;
  const char *busy = "for i < 512 {\na = load x[128 * i + lane] after b\nb = load y[128 * i]\n}";
  const char *idle = "for i < 512 {\nb = load y[128 * i] after b\n}";
#define BANKS SLOW_CHANNEL "dram_bank_factor=2 "
  uint64_t without = run_warp(busy, SLOW_CHANNEL).cycles;
  // The waits are drawn evenly, so that their mean is half of the most, to within 5 standard deviations.
  assert_in_range(run_warp(busy, BANKS "dram_bank_latency=1000").cycles - without, 512 * (28 - 4), 512 * (28 + 4));
  assert_in_range(run_warp(busy, BANKS "dram_bank_latency=12").cycles - without, 512 * (6 - 1), 512 * (6 + 1));
  assert_int_equal(run_warp(idle, BANKS "dram_bank_latency=1000").cycles, run_warp(idle, SLOW_CHANNEL).cycles);
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(sectors_take_turns_on_their_channel),
                                     ENGINE_TEST(a_read_that_opens_a_row_holds_the_channel_longer),
                                     ENGINE_TEST(recent_rows_stay_open),
                                     ENGINE_TEST(a_row_that_is_read_to_its_end_hides_one_opening),
                                     ENGINE_TEST(a_write_back_takes_the_time_of_a_whole_line),
                                     ENGINE_TEST(a_channel_loses_time_when_it_turns_from_reading_to_writing),
                                     ENGINE_TEST(a_read_waits_for_the_end_of_a_refresh),
                                     ENGINE_TEST(channels_refresh_in_turn),
                                     ENGINE_TEST(a_refresh_pushes_waiting_work_back_by_its_whole_length),
                                     ENGINE_TEST(the_efficiency_includes_what_refreshes_cost),
                                     ENGINE_TEST(the_latency_of_a_line_varies_about_the_mean),
                                     ENGINE_TEST(a_new_row_waits_longer_at_a_busy_channel)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
