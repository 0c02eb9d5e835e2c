// extrapolate=1 against answers worked out by hand, and else against the whole simulation, on the machine of small.h.
#include "tests/sim/engine/small.h"
#include <math.h>

enum { LAUNCH_LIMIT = 200 };

typedef struct {
  Result result;
  Part parts[LAUNCH_LIMIT];
} Run;

static Run whole, predicted;

static void run_programs(const Program *programs, size_t count, const char *settings, Options options, Run *run) {
  options.parts = run->parts;
  machine = small_machine(settings);
  assert_true(simulate_together(&machine, programs, count, &options, &run->result, &error));
}

static double predict(const Kernel *launches, size_t count, const char *settings) {
  Program program = {.launches = launches, .count = count};
  run_programs(&program, 1, arena_printf(&arena, "%s extrapolate=1", settings), (Options){0}, &predicted);
  if (predicted.result.status != STATUS_OK) fail_msg("%s", predicted.result.why.message);
  return metric_value(metric_find("simulated_share"), &machine, &predicted.result).real;
}

static void assert_near(uint64_t found, uint64_t expected, double tolerance) {
  if (fabs((double)found - (double)expected) > tolerance * (double)expected)
    fail_msg("%llu is not within %g of %llu", (unsigned long long)found, tolerance, (unsigned long long)expected);
}

static void assert_exact_counts(size_t launches) {
  const Counters *found = &predicted.result.counters, *expected = &whole.result.counters;
  assert_int_equal(found->warp_instructions, expected->warp_instructions);
  assert_int_equal(found->thread_instructions, expected->thread_instructions);
  assert_int_equal(found->shared_wavefronts, expected->shared_wavefronts);
  assert_int_equal(found->l1_load_sectors, expected->l1_load_sectors);
  assert_int_equal(found->l1_store_sectors, expected->l1_store_sectors);
  assert_int_equal(found->clustered_blocks, expected->clustered_blocks);
  assert_memory_equal(found->class_lanes, expected->class_lanes, sizeof found->class_lanes);
  assert_int_equal(predicted.result.sms_used, whole.result.sms_used);
  assert_true(predicted.result.waves == whole.result.waves);
  uint64_t cycles = 0;
  for (size_t i = 0; i < launches; cycles += predicted.parts[i++].cycles) {
    assert_int_equal(predicted.parts[i].warp_instructions, whole.parts[i].warp_instructions);
    assert_int_equal(predicted.parts[i].start_cycle, cycles);
  }
  assert_int_equal(cycles, predicted.result.cycles);
}

// Runs both ways, holds the cycles of each launch to the tolerance, and returns simulated_share.
static double compare(const Kernel *launches, size_t count, const char *settings, double tolerance) {
  run_programs(&(Program){.launches = launches, .count = count}, 1, settings, (Options){0}, &whole);
  double share = predict(launches, count, settings);
  assert_exact_counts(count);
  for (size_t i = 0; i < count; i++) assert_near(predicted.parts[i].cycles, whole.parts[i].cycles, tolerance);
  return share;
}

static void assert_simulated_whole(const Program *programs, size_t count, const char *settings, Options options) {
  run_programs(programs, count, settings, options, &whole);
  run_programs(programs, count, arena_printf(&arena, "%s extrapolate=1", settings), options, &predicted);
  assert_int_equal(whole.result.status, STATUS_OK);
  assert_memory_equal(&predicted.result, &whole.result, sizeof(Result));
}

// Blocks of one warp, each a chain of trips(block) instructions of 4 cycles.
static Kernel chains(uint32_t count, uint32_t (*trips)(uint32_t block)) {
  enum { WORDS = 5 };
  Kernel kernel = *kernel_of("warps = 1", "a = fp32 a");
  Step *steps = arena_alloc(&arena, (size_t)count * WORDS, sizeof *steps);
  Stream *streams = arena_alloc(&arena, count, sizeof *streams);
  for (uint32_t block = 0; block < count; block++) {
    const Step own[WORDS] = {step_make(STEP_LOOP, 0), trips(block), step_make(WARP_LANES, 0), step_make(STEP_REPEAT, 1),
                             step_make(STEP_END, 0)};
    streams[block].steps = (uint64_t)block * WORDS;
    memcpy(steps + streams[block].steps, own, sizeof own);
  }
  kernel.blocks = count;
  kernel.steps = steps;
  kernel.streams = streams;
  kernel.uniform = false;
  return kernel;
}

static uint32_t even(uint32_t block) { return (void)block, 500; }
static uint32_t heavy(uint32_t block) { return (void)block, 20000; }
static uint32_t one_late_giant(uint32_t block) { return block == 900 ? 50000 : 500; }
static uint32_t one_early_giant(uint32_t block) { return block == 3 ? 200000 : 500; }
static uint32_t triangle(uint32_t block) { return 1 + block; }
static uint32_t step_up(uint32_t block) { return block < 600 ? 300 : 900; }

static void even_waves_take_equal_times(void **state) {
  (void)state;
  // 1,001 blocks on 4 SMs are 251 waves of 2,000 cycles, with 50 between two.
  Kernel kernel = chains(1001, even);
  assert_true(predict(&kernel, 1, "sms=4 blocks_per_sm=1") < 0.1);
  assert_near(predicted.result.cycles, 251 * 2050 - 50, 0.001);
  assert_near(predicted.result.active_cycles, 251 * 2000, 0.001);
  assert_int_equal(predicted.parts[0].active_cycles, predicted.result.active_cycles);
  assert_int_equal(predicted.result.counters.warp_instructions, 1001 * 500);
  assert_near(predicted.result.counters.stalls[STALL_dependency], 1001 * 499 * 3, 0.001);
}

static void a_part_of_the_gpu_stands_for_all(void **state) {
  (void)state;
  // 20 waves of 128 blocks. Skipping alone would have to simulate 3 of them.
  Kernel kernel = chains(128, even);
  assert_true(predict(&kernel, 1, "sms=128 blocks_per_sm=1 grid_scale=20") <= 1.0 / 16);
  assert_near(predicted.result.cycles, 20 * 2050 - 50, 0.001);
  assert_int_equal(predicted.result.sms_used, 128);
  assert_near(predicted.result.sm_cycles, 128 * 20 * 2000, 0.001);
}

static void few_waves_are_long_if_they_are_heavy(void **state) {
  (void)state;
  // 5 waves of 80,000 cycles.
  Kernel kernel = chains(640, heavy);
  assert_true(predict(&kernel, 1, "sms=128 blocks_per_sm=1") <= 1.0 / 16);
  assert_near(predicted.result.cycles, 5 * 80050 - 50, 0.001);
}

static void uneven_blocks_are_noticed(void **state) {
  (void)state;
  uint32_t (*const shapes[])(uint32_t) = {one_late_giant, one_early_giant, triangle, step_up};
  for (size_t i = 0; i < LENGTH(shapes); i++) {
    Kernel kernel = chains(1000, shapes[i]);
    compare(&kernel, 1, "sms=16 blocks_per_sm=1", 0.02);
    double share = compare(&kernel, 1, "sms=2 blocks_per_sm=2", 0.02);
    if (shapes[i] == step_up) assert_true(share < 0.3);
  }
}

static void conflicts_that_begin_late_are_noticed(void **state) {
  (void)state;
  const Kernel *kernel =
      kernel_of("blocks = 1000, warps = 2", "for i < 150 {\na = load tile[block < 700 ? lane : 8 * lane]\n}");
  assert_true(compare(kernel, 1, "sms=8 blocks_per_sm=1", 0.02) < 0.5);
}

static void misses_in_l1_that_begin_late_are_noticed(void **state) {
  (void)state;
  // The first blocks bring 128 lines into L2, which L1 cannot hold. The late ones read them all too, and the others
  // two.
  const Kernel *kernel =
      kernel_of("blocks = 1500, warps = 1",
                "for i < 128 {\na = load x[(block < 4 || block >= 1000 ? i : i % 2) * 32 + lane]\na = fp32 a\n}");
  assert_true(compare(kernel, 1, "sms=4 blocks_per_sm=1 l1_kib=4", 0.03) < 0.3);
  kernel =
      kernel_of("blocks = 1000, warps = 1",
                "local float spills[128]\nfor i < 128 {\na = load spills[block >= 600 ? i : i % 2]\na = fp32 a\n}");
  assert_true(compare(kernel, 1, "sms=4 blocks_per_sm=1 l1_kib=4", 0.03) < 0.3);
}

static void waits_that_begin_late_are_noticed(void **state) {
  (void)state;
  // The first 600 blocks run two chains side by side, and the others one that is twice as long.
  enum { TRIPS = 250, STEPS = 2 * TRIPS + 1 };
  static Step steps[2][STEPS];
  static Stream streams[1000];
  Kernel kernel = *kernel_of("warps = 1", "a = fp32 a\nb = fp32 b");
  for (uint32_t i = 0; i < 2 * TRIPS; i++) {
    steps[0][i] = step_make(WARP_LANES, i % 2);
    steps[1][i] = step_make(WARP_LANES, 0);
  }
  steps[0][2 * TRIPS] = steps[1][2 * TRIPS] = step_make(STEP_END, 0);
  for (uint32_t block = 600; block < 1000; block++) streams[block].steps = STEPS;
  kernel.blocks = 1000;
  kernel.steps = (const Step *)steps;
  kernel.streams = streams;
  kernel.uniform = false;
  assert_true(compare(&kernel, 1, "sms=4 blocks_per_sm=1", 0.02) < 0.3);
}

static void a_crowded_line_sets_the_pace(void **state) {
  (void)state;
  // At first no SM waits for its atomics. A replica's go to a line of their own, while the last one's are still queued.
  const Kernel *kernel = kernel_of("blocks = 1000, warps = 4", "for i < 64 {\nb = fp32 b\n}\natomic x[0], b");
  compare(kernel, 1, "sms=4 blocks_per_sm=4 float_atomic_interval=10", 0.03);
  compare(kernel, 1, "sms=4 blocks_per_sm=4 float_atomic_interval=10 grid_scale=3", 0.03);
  kernel = kernel_of("blocks = 1000, warps = 4",
                     "for i < 32 {\natomic x[(block < 600 ? thread + block % 16 * 128 : lane)], a\nb = fp32 b\n}");
  assert_true(compare(kernel, 1, "sms=4 blocks_per_sm=4 float_atomic_interval=10", 0.03) < 0.7);
}

#define STREAM_MACHINE "blocks_per_sm=4 l2_kib=8192 dram_gbps=128 dram_channels=8 l2_slices=8 "
static const char FILL[] = "global float z[1 << 24]\nfor i < 16 {\nstore z[block * 2048 + 128 * i + thread], a\n"
                           "b = fp32 b\nb = fp32 b\n}";

static void write_backs_that_begin_late_are_noticed(void **state) {
  (void)state;
  // Half of the 16 MiB stay in L2, and DRAM needs 65,536 cycles for the rest. The first half is much quicker.
  const Kernel *kernel = kernel_of("blocks = 2048, warps = 4", FILL);
  for (int sms = 4; sms <= 16; sms *= 4) {
    assert_true(compare(kernel, 1, arena_printf(&arena, STREAM_MACHINE "sms=%d", sms), 0.05) < 0.7);
    assert_near(predicted.result.counters.dram_write_bytes, 8 << 20, 0.1);
    assert_near(predicted.result.unwritten_bytes, whole.result.unwritten_bytes, 0.1);
  }
}

static void a_part_of_the_gpu_has_its_share_of_the_links(void **state) {
  (void)state;
  // Two GPCs of eight SMs write 16 MiB. Each one's link is as wide as its SMs' together, but runs at half their clock.
  const char *settings = "sms=16 blocks_per_sm=4 l2_kib=65536 l2_clock_mhz=500 crossbar_write_bytes_per_clock=8 "
                         "cluster_write_bytes_per_clock=1000";
  assert_true(predict(kernel_of("blocks = 2048, warps = 4", FILL), 1, settings) <= 0.25);
  assert_near(predicted.result.cycles, (16 << 20) / (2 * 8 * 8 / 2), 0.03);
}

static void blocks_that_share_data_keep_the_whole_gpu(void **state) {
  (void)state;
  // All blocks read a table of 1 MiB, which fits L2 but not a part of it.
  const Kernel *kernel =
      kernel_of("blocks = 4000, warps = 2", "for i < 16 {\na = load x[hash(block, warp, i) % 8192 * 32]\n"
                                            "a = fp32 a\n}");
  assert_true(compare(kernel, 1, "sms=16 blocks_per_sm=2 l2_kib=2048", 0.03) < 0.7);
  assert_near(predicted.result.counters.dram_read_bytes, 8192 * SECTOR_BYTES, 0.05);
}

static void a_small_table_is_read_from_dram_once(void **state) {
  (void)state;
  const Kernel *kernel =
      kernel_of("blocks = 1024, warps = 1", "a = load x[block % 64 * 32 + lane]\nfor i < 500 {\na = fp32 a\n}");
  assert_true(predict(kernel, 1, "sms=64 blocks_per_sm=1") <= 1.0 / 16);
  assert_int_equal(predicted.result.counters.dram_read_bytes, 64 * LINE_BYTES);
}

static void a_grid_whose_parts_differ_keeps_the_whole_gpu(void **state) {
  (void)state;
  Arena texts = {0};
  // Half of the blocks read one line over and over, and the others stream. In the replicas, the halves overlap.
  const char *code =
      "global float z[1 << 24]\nfor i < 32 {\na = load z[(block < HALF ? 0 : block * 2048 + 64 * i) + thread]\n"
      "a = fp32 a\n}";
  const char *settings = "sms=64 blocks_per_sm=1 dram_gbps=512 dram_channels=16";
  compare(kernel_of("blocks = 2048, warps = 2", arena_printf(&texts, "const HALF = 1024\n%s", code)), 1, settings,
          0.03);
  compare(kernel_of("blocks = 64, warps = 2", arena_printf(&texts, "const HALF = 32\n%s", code)), 1,
          arena_printf(&texts, "%s grid_scale=32", settings), 0.03);
  arena_free(&texts);
}

// Launches of one code, each on the 256 KiB of its own number. They all have one name.
static const Kernel *readers(size_t count, uint32_t (*buffer)(uint32_t launch)) {
  static Kernel launches[LAUNCH_LIMIT];
  const Kernel *kernel = kernel_of("warps = 1", "for i < 128 {\na = load x[32 * i + lane]\na = fp32 a\n}");
  uint32_t *words = arena_alloc(&arena, 2 * 128, sizeof *words);
  for (uint32_t i = 0; i < 128; i++) {
    words[2 * i] = 1 << 8 | 1; // one wavefront and one line
    words[2 * i + 1] = i << ACCESS_LINE_SHIFT | 0xf;
  }
  for (uint32_t i = 0; i < count; i++) {
    Stream *streams = arena_alloc(&arena, 16, sizeof *streams);
    for (uint32_t block = 0; block < 16; block++)
      streams[block] = (Stream){.shift = (buffer(i) * 16 + block) * 128 << ACCESS_LINE_SHIFT};
    launches[i] = *kernel;
    launches[i].blocks = 16;
    launches[i].streams = streams;
    launches[i].uniform = false;
    launches[i].accesses = words;
    launches[i].generator = NULL;
  }
  return launches;
}

static uint32_t always_new(uint32_t launch) { return launch; }
static uint32_t every_third_new(uint32_t launch) { return launch / 3; }
static uint32_t round_then_other(uint32_t launch) {
  return launch < 50 ? launch % 3 : launch < 80 ? launch : launch % 3;
}
static uint32_t new_then_old(uint32_t launch) { return launch < 50 ? launch : launch % 2 + 48; }

static void launches_on_other_addresses_are_of_one_kind(void **state) {
  (void)state;
  assert_true(compare(readers(100, always_new), 100, "sms=4", 0.01) < 0.1);
  assert_int_equal(predicted.result.counters.dram_read_bytes, 100 * (256 << 10));
}

static void launches_that_find_their_data_in_l2_are_of_another(void **state) {
  (void)state;
  assert_true(compare(readers(100, every_third_new), 100, "sms=4 l2_kib=65536", 0.01) < 0.2);
  assert_true(predicted.parts[97].cycles < predicted.parts[96].cycles / 2);
  // Launch 50 is the first of its kind, and reads what two launches have left that were not simulated.
  assert_true(compare(readers(100, new_then_old), 100, "sms=4 l2_kib=65536", 0.01) < 0.2);
  assert_int_equal(predicted.result.counters.dram_read_bytes, 50 * (256 << 10));
}

static void a_period_that_breaks_leaves_the_caches_as_they_would_be(void **state) {
  (void)state;
  // Three buffers fit L2 until 30 others have passed through it. Each L1 could hold its part of one buffer.
  assert_true(compare(readers(100, round_then_other), 100, "sms=4 l1_kib=96 l2_kib=2048", 0.05) < 0.3);
  assert_near(predicted.result.counters.dram_read_bytes, (3 + 30 + 3) * (256 << 10), 0.02);
}

static void launches_of_one_code_and_other_lengths_are_of_another(void **state) {
  (void)state;
  Kernel launches[60];
  Kernel longer = chains(20, even);
  Kernel shorter = longer;
  Step *steps = memcpy(arena_alloc(&arena, 100, sizeof *steps), longer.steps, 100 * sizeof *steps);
  for (size_t i = 1; i < 100; i += 5) steps[i] = 450;
  shorter.steps = steps;
  for (size_t i = 0; i < LENGTH(launches); i++) launches[i] = i % 2 ? longer : shorter;
  assert_true(compare(launches, LENGTH(launches), "sms=4 launch_latency=1000", 0) < 0.2);
}

static uint32_t first_is_long(uint32_t block) { return block == 0 ? 4000 : 500; }
static uint32_t last_is_long(uint32_t block) { return block == 31 ? 4000 : 500; }

static void launches_whose_long_block_comes_later_are_of_another(void **state) {
  (void)state;
  Kernel launches[40];
  launches[0] = launches[20] = chains(32, first_is_long);
  Step *steps = memcpy(arena_alloc(&arena, 5 * 32, sizeof *steps), launches[0].steps, 5 * 32 * sizeof *steps);
  for (uint32_t block = 0; block < 32; block++) steps[5 * block + 1] = last_is_long(block);
  launches[20].steps = steps;
  for (size_t i = 0; i < LENGTH(launches); i++) launches[i] = launches[i / 20 * 20];
  assert_true(compare(launches, LENGTH(launches), "sms=4 blocks_per_sm=1", 0) < 0.3);
}

static uint32_t always_the_same(uint32_t launch) { return (void)launch, 0; }

static void a_launch_that_does_not_reach_l1_leaves_it_alone(void **state) {
  (void)state;
  // The last launch is of a new kind. It finds its data in L1, though the launch before has asked for a smaller one.
  Kernel launches[41];
  const Kernel *reader = readers(1, always_the_same);
  Kernel adder = *reader;
  Instruction add = reader->instructions[1];
  const Step steps[] = {step_make(STEP_LOOP, 0), 1000, step_make(WARP_LANES, 0), step_make(STEP_REPEAT, 1),
                        step_make(STEP_END, 0)};
  adder.instructions = &add;
  adder.instruction_count = 1;
  adder.steps = steps;
  adder.shared_bytes = 30000;
  for (size_t i = 0; i < LENGTH(launches); i++) launches[i] = i % 2 ? adder : *reader;
  launches[40].registers++;
  assert_true(compare(launches, LENGTH(launches), "sms=1 l1_unified=1 l1_kib=512", 0.01) < 0.5);
}

static void a_warm_up_and_block_clusters_are_predicted_too(void **state) {
  (void)state;
  const Kernel *kernel =
      kernel_of("blocks = 1536, warps = 2, cluster = 3", "for i < 16 {\na = load x[block * 512 + 32 * i + lane]\n"
                                                         "unroll j < 5 {\na = fp32 a\n}\n}");
  assert_true(compare(kernel, 1, "sms=8 blocks_per_sm=2 l2_kib=8192 warmup=2", 0.03) < 0.3);
  assert_int_equal(predicted.result.counters.dram_read_bytes, 0);
}

static void what_is_short_or_overlaps_or_is_watched_is_simulated_whole(void **state) {
  (void)state;
  Kernel kernel = chains(600, even);
  Program programs[] = {{.launches = &kernel, .count = 1}, {.launches = &kernel, .count = 1}};
  assert_simulated_whole(programs, 1, "sms=40 blocks_per_sm=1", (Options){0});
  assert_simulated_whole(programs, 2, "sms=4 blocks_per_sm=1", (Options){0});
  assert_simulated_whole(programs, 1, "sms=4 blocks_per_sm=1", (Options){.observer = &(Observer){0}});
  kernel.blocks = 400;
  assert_simulated_whole(programs, 1, "sms=4 blocks_per_sm=1", (Options){0});
}

static void both_loops_and_any_window_predict_the_same(void **state) {
  (void)state;
  Program program = {.launches = kernel_of("blocks = 2048, warps = 4", FILL), .count = 1};
  const char *settings = STREAM_MACHINE "sms=4 l2_kib=512 extrapolate=1";
  run_programs(&program, 1, settings, (Options){0}, &predicted);
  assert_true(predicted.result.predicted_instructions > 0);
  const Options others[] = {{.reference = true}, {.window = 7}};
  for (size_t i = 0; i < LENGTH(others); i++) {
    run_programs(&program, 1, settings, others[i], &whole);
    assert_memory_equal(&predicted.result, &whole.result, sizeof(Result));
  }
}

static void predicted_cycles_count_against_max_cycles(void **state) {
  (void)state;
  Kernel kernel = chains(1000, even);
  run_programs(&(Program){.launches = &kernel, .count = 1}, 1, "sms=4 blocks_per_sm=1 extrapolate=1 max_cycles=500000",
               (Options){0}, &predicted);
  assert_int_equal(predicted.result.reason, REASON_MAX_CYCLES);
}

static void the_stop_flag_ends_the_walk_of_an_endless_kernel(void **state) {
  (void)state;
  const atomic_bool stop = true;
  Program program = {.launches = kernel_of("blocks = 1000000, warps = 1", "for i < 1000000000 {\na = load x[lane]\n}"),
                     .count = 1};
  machine = small_machine("sms=64 extrapolate=1");
  assert_false(simulate(&machine, &program, &(Options){.stop = &stop}, &predicted.result, &error));
  assert_string_equal(error.message, "stopped");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(even_waves_take_equal_times),
                                     cmocka_unit_test(a_part_of_the_gpu_stands_for_all),
                                     cmocka_unit_test(few_waves_are_long_if_they_are_heavy),
                                     cmocka_unit_test(uneven_blocks_are_noticed),
                                     cmocka_unit_test(conflicts_that_begin_late_are_noticed),
                                     cmocka_unit_test(misses_in_l1_that_begin_late_are_noticed),
                                     cmocka_unit_test(waits_that_begin_late_are_noticed),
                                     cmocka_unit_test(a_crowded_line_sets_the_pace),
                                     cmocka_unit_test(write_backs_that_begin_late_are_noticed),
                                     cmocka_unit_test(a_part_of_the_gpu_has_its_share_of_the_links),
                                     cmocka_unit_test(blocks_that_share_data_keep_the_whole_gpu),
                                     cmocka_unit_test(a_small_table_is_read_from_dram_once),
                                     cmocka_unit_test(a_grid_whose_parts_differ_keeps_the_whole_gpu),
                                     cmocka_unit_test(launches_on_other_addresses_are_of_one_kind),
                                     cmocka_unit_test(launches_that_find_their_data_in_l2_are_of_another),
                                     cmocka_unit_test(a_period_that_breaks_leaves_the_caches_as_they_would_be),
                                     cmocka_unit_test(launches_of_one_code_and_other_lengths_are_of_another),
                                     cmocka_unit_test(launches_whose_long_block_comes_later_are_of_another),
                                     cmocka_unit_test(a_launch_that_does_not_reach_l1_leaves_it_alone),
                                     cmocka_unit_test(a_warm_up_and_block_clusters_are_predicted_too),
                                     cmocka_unit_test(what_is_short_or_overlaps_or_is_watched_is_simulated_whole),
                                     cmocka_unit_test(both_loops_and_any_window_predict_the_same),
                                     cmocka_unit_test(predicted_cycles_count_against_max_cycles),
                                     cmocka_unit_test(the_stop_flag_ends_the_walk_of_an_endless_kernel)};
  return cmocka_run_group_tests(tests, NULL, forget_kernel);
}
