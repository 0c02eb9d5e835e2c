// Our own kernels, from their listings for three generations: the values that they compute, and what is recorded.
#include "tests/sim/workload/emulator/recorded.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/numbers/formats.h"
#include <math.h>
#include <stdio.h>

enum { WORDS = 1 << 16 };

static Listing *listings[3]; // for sm_75, sm_80 and sm_90
static Listing *listing;     // the one that the test runs from
static Rig rig;
static union {
  int32_t ints[WORDS];
  float floats[WORDS];
  uint16_t halves[2 * WORDS];
} out, in;

static void prepare(const char *kernel, uint32_t blocks, uint32_t threads) {
  memset(&out, 0, sizeof out);
  rig_prepare(&rig, listing_function(listing, kernel), &out, sizeof out, &in, sizeof in);
  rig.launch.grid[0] = blocks;
  rig.launch.block[0] = threads;
}

// Whatever is recorded must also run to its end in the model.
static void run(void) {
  Workload workload;
  run_recorded(&rig, &workload);
  assert_string_equal(rig.report.warning.message, "");
  assert_in_range(simulate_recorded(&workload).counters.warp_instructions, 1, rig.report.instructions);
  workload_close(&workload);
}

static void threads_beyond_the_count_do_nothing(void **state) {
  listing = *(Listing **)*state;
  prepare("saxpy", 3, 100);
  rig.parameters[2] = 290;
  for (int i = 0; i < 300; i++) out.floats[i] = 1, in.floats[i] = (float)i;
  run();
  for (int i = 0; i < 300; i++) assert_int_equal(out.floats[i], i < 290 ? 2 * i + 1 : 1);
}

static void a_sum_crosses_lanes_warps_and_blocks(void **state) {
  listing = *(Listing **)*state;
  prepare("sum", 5, 96);
  rig.parameters[2] = 10001;
  for (int i = 0; i < WORDS; i++) in.ints[i] = i;
  run();
  assert_int_equal(out.ints[0], 10001 * 10000 / 2);
}

static int factor_at(int index) { return (int)(mix32((uint32_t)index) % 9) - 4; }

static void assert_product(int n) {
  for (int i = 0; i < n * n; i++) {
    int sum = 0;
    for (int k = 0; k < n; k++) sum += factor_at(i / n * n + k) * factor_at((n + k) * n + i % n);
    assert_true(out.floats[i] == (float)sum);
  }
}

static void matrices_multiply_in_tiles_and_on_tensor_cores(void **state) {
  listing = *(Listing **)*state;
  prepare("tiled_product", 2, 16);
  rig.launch.grid[1] = 2;
  rig.launch.block[1] = 16;
  rig.parameters[2] = 32;
  for (int i = 0; i < 2 * 32 * 32; i++) in.floats[i] = (float)factor_at(i);
  run();
  assert_product(32);
  prepare("tensor_product", 3, 32);
  rig.launch.grid[1] = 3;
  rig.parameters[2] = 48;
  for (int i = 0; i < 2 * 48 * 48; i++) in.halves[i] = (uint16_t)nearest_half(factor_at(i), false);
  run();
  assert_product(48);
}

static void tensor_cores_take_each_type(void **state) {
  listing = *(Listing **)*state;
  prepare("typed_products", 1, 32);

  run();
  for (int i = 0; i < (listing == listings[0] ? 2 : 5); i++) assert_int_equal(out.ints[i], i == 4 ? 64 : 256);
}

static int collatz_steps(int64_t n) {
  int steps = 0;
  for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

static void lanes_that_have_parted_meet_again(void **state) {
  listing = *(Listing **)*state;
  prepare("collatz", 2, 64);
  run();
  for (int i = 0; i < 128; i++) assert_int_equal(out.ints[i], collatz_steps(i + 1) + collatz_steps((i ^ 1) + 1));
  prepare("tile_sums", 1, 64);
  for (int i = 0; i < 64; i++) out.ints[i] = i / 4 % 3;
  run();
  for (int i = 0; i < 64; i++) assert_int_equal(out.ints[i], i / 4 % 3 ? i / 4 * 16 + 6 : i);
}

static void lanes_exchange_values_from_two_sides_of_a_branch(void **state) {
  listing = *(Listing **)*state;
  prepare("exchange_apart", 1, 32);
  for (int i = 0; i < 32; i++) out.ints[i] = i;
  run();
  for (int i = 0; i < 32; i++) assert_int_equal(out.ints[i], i % 2 ? 2 + 100 : 2 * 3 * 5);
}

static void stacks_grow_for_recursion(void **state) {
  static const int fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  listing = *(Listing **)*state;
  prepare("recursion", 1, 40);
  run();
  for (int i = 0; i < 40; i++) assert_int_equal(out.ints[i], fibonacci[i % 12]);
}

static void a_generic_address_finds_its_space(void **state) {
  listing = *(Listing **)*state;
  prepare("any_space", 1, 64);
  for (int i = 0; i < 64; i++) out.ints[i] = i;
  run();
  for (int i = 0; i < 64; i++) assert_int_equal(out.ints[i], 10 * i + (i + 1) % 3);
}

static void a_lock_passes_between_the_lanes_of_a_warp(void **state) {
  listing = *(Listing **)*state;
  prepare("locked_count", 2, 70);
  run();
  assert_int_equal(out.ints[1], 140);
}

static void blocks_may_wait_for_later_ones(void **state) {
  listing = *(Listing **)*state;
  prepare("await_next_block", 9, 32);
  run();
  for (int i = 0; i < 9; i++) assert_int_equal(out.ints[i], 9 - i);
  prepare("reverse_grid", 6, 64);
  rig.launch.is_cooperative = true;
  run();
  for (int i = 0; i < 384; i++) assert_int_equal(out.ints[i], 383 - i);
}

static void barriers_count_and_may_be_for_part_of_a_block(void **state) {
  listing = *(Listing **)*state;
  prepare("named_barriers", 1, 100);
  out.ints[0] = 35;
  run();
  assert_int_equal(out.ints[1], 42);
  assert_int_equal(out.ints[2], 34 + 1000);
}

static void asynchronous_copies_arrive_at_mbarriers(void **state) {
  listing = *(Listing **)*state;
  if (listing == listings[0]) return;
  prepare("reverse_async", 1, 64);
  rig.parameters[2] = 4;
  for (int i = 0; i < 256; i++) in.ints[i] = i;
  run();
  for (int i = 0; i < 256; i++) assert_int_equal(out.ints[i], i % 4 ? 3 * (255 - i) : 0);
  if (listing == listings[1]) return;
  prepare("double_bulk", 1, 64);
  run();
  for (int i = 0; i < 65; i++) assert_int_equal(out.ints[i], i < 64 ? 2 * i : 0);
}

// It is long enough for its logs to go to the temporary file.
static void record_gravity(bool portable, Workload *workload) {
  listing = listings[2];
  prepare("gravity", 2, 64);
  rig.device.portable = portable;
  rig.parameters[2] = 3000;
  for (int i = 0; i < 3000; i++) in.floats[i] = (float)(i % 50);
  run_recorded(&rig, workload);
}

static void a_long_warp_is_recorded_whole_and_alike_on_any_host(void **state) {
  Workload first, second;
  (void)state;
  record_gravity(false, &first);
  float pull = out.floats[0];
  double expected = 0;
  for (int i = 0; i < 50; i++) expected += 60 * i / pow(i * i + 1, 1.5);
  assert_float_equal(pull, expected, 0.01);
  Result result = simulate_recorded(&first);
  assert_int_equal(result.counters.warp_instructions, rig.report.instructions);
  assert_true(rig.report.instructions > 4 * 3000 * 7);
  record_gravity(true, &second);
  assert_true(out.floats[0] == pull);
  assert_string_equal(first.sha256, second.sha256);
  workload_close(&first);
  workload_close(&second);
}

static void a_recording_has_the_launch_its_accesses_and_its_lines(void **state) {
  Workload workload;
  (void)state;
  listing = listings[2];
  prepare("saxpy", 4, 64);
  rig.parameters[2] = 256;
  rig.launch.dynamic_shared_bytes = 100;
  run_recorded(&rig, &workload);
  const Kernel *kernel = workload.program.launches;
  assert_string_equal(kernel->name, "saxpy");
  assert_string_equal(kernel->source_file, "kernels.cu");
  assert_int_equal(kernel->blocks, 4);
  assert_int_equal(kernel->warps, 2);
  assert_int_equal(kernel->shared_bytes, 4096 - 1024 + 100);
  assert_int_equal(kernel->run_count, 1); // the blocks differ only by where their data lie
  uint32_t fused = 0;
  while (strcmp(kernel->labels + kernel->instructions[fused].label, "FFMA") != 0)
    assert_true(++fused < kernel->instruction_count);
  assert_int_equal(kernel->instructions[fused].source_line, 12);
  Result result = simulate_recorded(&workload);
  assert_int_equal(result.counters.l1_load_sectors, 2 * 256 * 4 / SECTOR_BYTES);
  workload_close(&workload);
}

static void failures_name_their_source_line(void **state) {
  (void)state;
  listing = listings[2];
  prepare("endless", 1, 32);
  rig.launch.instruction_budget = 10000;
  assert_false(rig_run(&rig));
  assert_contains(rig.error.message, "kernels.cu:166: the kernel may never end: no block has ended within 10000 warp");
  prepare("textured", 1, 32);
  assert_false(rig_run(&rig));
  assert_contains(rig.error.message, "kernels.cu:170: the emulator has no textures, at pc 0x");
  rig.parameters[1] = 0;
  assert_true(rig_run(&rig)); // it is not reached
}

static int read_listings(void **state) {
  static const char *const paths[] = {RIG_LISTINGS "sm_75.sass.xz", RIG_LISTINGS "sm_80.sass.xz",
                                      RIG_LISTINGS "sm_90.sass.xz"};
  (void)state;
  for (size_t i = 0; i < LENGTH(paths); i++)
    if (!(listings[i] = listing_read(paths[i], &rig.error))) return 1;
  return !listing_add_lines(listings[2], RIG_LISTINGS "sm_90.lines.xz", &rig.error);
}

static int close_listings(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(listings); i++) listing_close(listings[i]);
  return 0;
}

#define ON_EACH_SM(test)                                                                                               \
  cmocka_unit_test_prestate(test, &listings[0]), cmocka_unit_test_prestate(test, &listings[1]),                        \
      cmocka_unit_test_prestate(test, &listings[2])

int main(void) {
  const struct CMUnitTest tests[] = {ON_EACH_SM(threads_beyond_the_count_do_nothing),
                                     ON_EACH_SM(a_sum_crosses_lanes_warps_and_blocks),
                                     ON_EACH_SM(matrices_multiply_in_tiles_and_on_tensor_cores),
                                     ON_EACH_SM(tensor_cores_take_each_type),
                                     ON_EACH_SM(lanes_that_have_parted_meet_again),
                                     ON_EACH_SM(lanes_exchange_values_from_two_sides_of_a_branch),
                                     ON_EACH_SM(stacks_grow_for_recursion),
                                     ON_EACH_SM(a_generic_address_finds_its_space),
                                     ON_EACH_SM(a_lock_passes_between_the_lanes_of_a_warp),
                                     ON_EACH_SM(blocks_may_wait_for_later_ones),
                                     ON_EACH_SM(barriers_count_and_may_be_for_part_of_a_block),
                                     ON_EACH_SM(asynchronous_copies_arrive_at_mbarriers),
                                     cmocka_unit_test(a_long_warp_is_recorded_whole_and_alike_on_any_host),
                                     cmocka_unit_test(a_recording_has_the_launch_its_accesses_and_its_lines),
                                     cmocka_unit_test(failures_name_their_source_line)};
  return cmocka_run_group_tests(tests, read_listings, close_listings);
}
