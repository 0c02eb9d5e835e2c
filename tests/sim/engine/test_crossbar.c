// The links between the SMs and L2, against answers worked out by hand. latencies.h explains the machine and the
// indexes. Block n runs on SM n, each eight SMs form a cluster, and requests of one cycle are served in that order.
#include "tests/sim/engine/latencies.h"

#define WARM_L2 "l1_caches_global=0 warmup=1 "
#define EIGHT_BLOCKS "blocks = 8, warps = 1"
#define SIXTEEN_BLOCKS "blocks = 16, warps = 1"

static uint64_t sectors_read(const char *launch, const char *code, const char *settings) {
  return run(kernel_of(launch, code), settings).counters.l2_read_sectors;
}

// At 8 bytes a cycle, a sector holds the link for 4 cycles.
static void answers_to_one_sm_take_turns_on_its_link(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("a = load x[lane]\nb = load y[0]", "crossbar_bytes_per_clock=8"), 4 * 4 + 300);
  assert_int_equal(ready_cycle("a = load x[0]\nb = load y[0]", "crossbar_bytes_per_clock=8"), 4 + 300);
}

// The store's line is four flits, and the request of the load leaves behind them.
static void requests_of_one_sm_take_turns_on_its_link(void **state) {
  (void)state;
  const char *code = "store x[lane], a\nb = load y[0]";
  assert_int_equal(ready_cycle(code, ""), 4 + 300);
  assert_int_equal(ready_cycle(code, "crossbar_write_bytes_per_clock=8"), 4 * 4 + 300);
  assert_int_equal(ready_cycle(code, "crossbar_write_bytes_per_clock=128"), 1 + 300);
}

// Each block reads a line from a slice of its own. At 16 bytes an L2 clock, a line holds the link for 8 of them.
static void answers_to_one_cluster_take_turns_on_its_link(void **state) {
  (void)state;
  const char *code = "a = load x[128 * block + lane]";
  assert_string_equal(block_latencies(EIGHT_BLOCKS, code, WARM_L2 "sms=8"), "100 100 100 100 100 100 100 100");
  assert_string_equal(block_latencies(SIXTEEN_BLOCKS, code, WARM_L2 "sms=16 cluster_read_bytes_per_clock=16"),
                      "100 108 116 124 132 140 148 156 100 108 116 124 132 140 148 156");
  assert_string_equal(block_latencies(EIGHT_BLOCKS, code,
                                      WARM_L2 "sms=8 cluster_read_bytes_per_clock=16 l2_clock_mhz=500 "
                                              "reference_l2_clock_mhz=500"),
                      "100 116 132 148 164 180 196 212");
}

// When each block's write of a line is acknowledged. Its next store waits for that, and takes 4 cycles to leave.
static const char *acknowledgements(const char *launch, const char *settings) {
  return block_times(launch, "store x[128 * block + lane], a\nstore y[lane], a", settings, 4);
}

static void writes_of_one_cluster_take_turns_on_its_link(void **state) {
  (void)state;
  assert_string_equal(acknowledgements(EIGHT_BLOCKS, "sms=8 stores_in_flight=1"), "100 100 100 100 100 100 100 100");
  assert_string_equal(acknowledgements(SIXTEEN_BLOCKS, "sms=16 stores_in_flight=1 cluster_write_bytes_per_clock=16"),
                      "100 108 116 124 132 140 148 156 100 108 116 124 132 140 148 156");
  // The link is no wider than a flit for each of its SMs, which makes two lines a cycle.
  assert_string_equal(acknowledgements(EIGHT_BLOCKS, "sms=8 stores_in_flight=1 cluster_write_bytes_per_clock=4096"),
                      "100 100 101 101 102 102 103 103");
}

static void equal_reads_of_one_cluster_merge_up_to_a_count(void **state) {
  (void)state;
  const char *code = "a = load x[0]";
  assert_int_equal(sectors_read(EIGHT_BLOCKS, code, "sms=8"), 8);
  assert_int_equal(sectors_read(EIGHT_BLOCKS, code, "sms=8 cluster_merged_reads=3"), 3); // of 3, 3 and 2 reads
  assert_int_equal(sectors_read(SIXTEEN_BLOCKS, code, "sms=16 cluster_merged_reads=16"), 2);
  assert_int_equal(sectors_read(SIXTEEN_BLOCKS, code, "sms=16 cluster_merged_reads=16 clusters=1"), 1);
}

static void a_read_joins_only_one_that_has_all_its_sectors(void **state) {
  (void)state;
  const char *launch = "blocks = 2, warps = 1", *settings = "sms=2 cluster_merged_reads=2";
  assert_int_equal(sectors_read(launch, "a = load x[block == 0 ? lane : 0]", settings), 4);
  assert_int_equal(sectors_read(launch, "a = load x[block == 0 ? 0 : lane]", settings), 1 + 4);
}

// A read holds the slice for 32 cycles here.
static void a_merged_read_is_answered_with_the_one_that_it_joined(void **state) {
  (void)state;
  const char *code = "a = load x[0]";
  assert_string_equal(block_latencies(EIGHT_BLOCKS, code, WARM_L2 "sms=8 l2_bytes_per_clock=1"),
                      "100 132 164 196 228 260 292 324");
  assert_string_equal(block_latencies(EIGHT_BLOCKS, code,
                                      WARM_L2
                                      "sms=8 l2_bytes_per_clock=1 cluster_merged_reads=4 cluster_merge_latency=1"),
                      "100 100 100 100 132 132 132 132");
  // Blocks that start 10 cycles apart all get the line from DRAM in cycle 300.
  assert_string_equal(block_latencies("blocks = 3, warps = 1", code, "sms=3 cluster_merged_reads=4 block_interval=10"),
                      "300 290 280");
}

// The blocks read in cycles 0, 10, 20 and on to 70, and L2 serves each read at once.
static void a_read_can_be_joined_for_a_while_after_it_was_served(void **state) {
  (void)state;
#define EVERY_10_CYCLES WARM_L2 "sms=8 block_interval=10 cluster_merged_reads=8 "
  const char *code = "a = load x[0]";
  assert_int_equal(sectors_read(EIGHT_BLOCKS, code, EVERY_10_CYCLES "cluster_merge_latency=0"), 8);
  assert_int_equal(sectors_read(EIGHT_BLOCKS, code, EVERY_10_CYCLES "cluster_merge_latency=20"), 4); // 0, 20, 40, 60
  assert_int_equal(sectors_read(EIGHT_BLOCKS, code, EVERY_10_CYCLES "cluster_merge_latency=21"), 3); // 0, 30, 60
}

// The mean of 2,048 even draws from 41 values has a standard deviation of 0.26.
static void the_way_to_l2_varies_about_its_mean(void **state) {
  (void)state;
  Result result = run_warp("for i < 2048 {\na = load x[128 * i] after a\n}", WARM_L2 "l2_latency_spread=40");
  assert_latencies_spread(100 - 20, 100 + 20);
  assert_figure_in(result, "load_latency", 100 - 1, 100 + 1);
  // Four lines that share a slice are equally far away.
  chase_lines("0..3", WARM_L2 "l2_latency_spread=40");
  for (size_t i = 1; i < 4; i++) assert_int_equal(wait_after(i), wait_after(0));
}

// The blocks read one line, in different cycles. Eight clusters would draw one distance once in 41 ^ 7 draws.
static void each_cluster_has_its_own_distance_to_a_slice(void **state) {
  (void)state;
  run(kernel_of("blocks = 64, warps = 1", "a = load x[0]"), WARM_L2 "sms=64 block_interval=2 l2_latency_spread=40");
  uint64_t times[64];
  bool differ = false;
  for (size_t i = 0; i < LENGTH(times); i++) {
    times[i] = blocks[i].end_cycle - blocks[i].start_cycle;
    assert_int_equal(times[i], times[i / 8 * 8]);
    differ |= times[i] != times[0];
  }
  assert_true(differ);
}

static void each_further_sector_adds_a_latency_from_l2_and_again_from_dram(void **state) {
  (void)state;
  assert_int_equal(ready_cycle("b = load x[0]", "l2_sector_latency=5"), 300);
  assert_int_equal(ready_cycle("b = load x[lane]", WARM_L2 "l2_sector_latency=5"), 100 + 3 * 5);
  assert_int_equal(ready_cycle("b = load x[lane]", "l2_sector_latency=5"), 300 + 3 * 5 + 3 * 5);
  // Only three of the four sectors come from DRAM.
  assert_int_equal(last_latency("a = load x[0] bypass\nb = load x[lane] after a", "l2_sector_latency=5"),
                   300 + 3 * 5 + 2 * 5);
}

static void only_neighbouring_sms_merge_their_reads(void **state) {
  (void)state;
  const char *code = "a = load x[0]";
#define MERGING_ALL "sms=16 cluster_merged_reads=16 "
  assert_int_equal(sectors_read(SIXTEEN_BLOCKS, code, MERGING_ALL "clusters=1 cluster_merge_sms=4"), 4);
  assert_int_equal(sectors_read(SIXTEEN_BLOCKS, code, MERGING_ALL "clusters=1 cluster_merge_sms=6"), 3);
  assert_int_equal(sectors_read(SIXTEEN_BLOCKS, code, MERGING_ALL "clusters=2 cluster_merge_sms=6"), 4);
}

// At 4 bytes an L2 clock, a request holds the link for 8 of them.
static void requests_for_reads_take_turns_on_the_link_of_writes(void **state) {
  (void)state;
  assert_string_equal(
      block_latencies(EIGHT_BLOCKS, "a = load x[128 * block]", WARM_L2 "sms=8 cluster_write_bytes_per_clock=4"),
      "100 108 116 124 132 140 148 156");
}

// Each of two clusters has 10 of the 20 SMs, so that 10 reads merge into one in each.
static void sms_beyond_a_whole_round_are_dealt_evenly(void **state) {
  (void)state;
  assert_int_equal(sectors_read("blocks = 20, warps = 1", "a = load x[0]", "sms=20 clusters=2 cluster_merged_reads=10"),
                   2);
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(answers_to_one_sm_take_turns_on_its_link),
                                     ENGINE_TEST(requests_of_one_sm_take_turns_on_its_link),
                                     ENGINE_TEST(answers_to_one_cluster_take_turns_on_its_link),
                                     ENGINE_TEST(writes_of_one_cluster_take_turns_on_its_link),
                                     ENGINE_TEST(equal_reads_of_one_cluster_merge_up_to_a_count),
                                     ENGINE_TEST(a_read_joins_only_one_that_has_all_its_sectors),
                                     ENGINE_TEST(a_merged_read_is_answered_with_the_one_that_it_joined),
                                     ENGINE_TEST(a_read_can_be_joined_for_a_while_after_it_was_served),
                                     ENGINE_TEST(the_way_to_l2_varies_about_its_mean),
                                     ENGINE_TEST(each_cluster_has_its_own_distance_to_a_slice),
                                     ENGINE_TEST(each_further_sector_adds_a_latency_from_l2_and_again_from_dram),
                                     ENGINE_TEST(only_neighbouring_sms_merge_their_reads),
                                     ENGINE_TEST(requests_for_reads_take_turns_on_the_link_of_writes),
                                     ENGINE_TEST(sms_beyond_a_whole_round_are_dealt_evenly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
