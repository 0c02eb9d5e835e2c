#include "tests/sim/machine/fixture.h"

#include "sim/machine/occupancy.h"
#include <stdio.h>

static Occupancy fit(Machine machine, uint32_t warps, uint32_t registers, uint32_t shared_bytes) {
  Error why;
  return occupancy_compute(&machine, warps, registers, shared_bytes, &why);
}

// The table holds the answers of NVIDIA's occupancy calculator, cuda_occupancy.h of CUDA 13.0.
static void resident_blocks_equal_nvidias_calculator(void **state) {
  (void)state;
  Arena arena = {0};
  size_t count = 0;
  for (char *rows = csv_rows(&arena, "tests/validation/occupancy.csv"); *rows; count++) {
    char arch[32], *row = strsep(&rows, "\n");
    unsigned warps, registers, shared_bytes, blocks;
    assert_int_equal(sscanf(row, "%31[^,],%u,%u,%u,%u", arch, &warps, &registers, &shared_bytes, &blocks), 5);
    uint32_t found = fit(machine_named(arch), warps, registers, shared_bytes).blocks;
    if (found != blocks) fail_msg("%s: found %u", row, found);
  }
  assert_int_equal(count, 600);
  arena_free(&arena);
}

static void the_scarcest_resource_is_named(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  assert_int_equal(fit(h100, 8, 16, 0).limit, LIMIT_THREADS);
  assert_int_equal(fit(h100, 1, 16, 0).limit, LIMIT_BLOCKS);
  assert_int_equal(fit(h100, 8, 64, 0).limit, LIMIT_REGISTERS);
  assert_int_equal(fit(h100, 8, 16, 65536).limit, LIMIT_SHARED);
  assert_int_equal(fit(h100, 8, 0, 0).blocks_by_limit[LIMIT_REGISTERS], UINT32_MAX);
  assert_int_equal(fit(h100, 8, 0, 0).blocks_by_limit[LIMIT_SHARED], UINT32_MAX);
  assert_int_equal(fit(h100, 64, 32, 0).blocks, 1);
  assert_int_equal(fit(machine_with(h100, "threads_per_sm", 8192), 256, 8, 0).blocks, 1);
}

static void assert_misfit(Machine machine, uint32_t warps, uint32_t registers, uint32_t shared, const char *message) {
  Error why;
  assert_int_equal(occupancy_compute(&machine, warps, registers, shared, &why).blocks, 0);
  assert_contains(why.message, message);
}

static void a_block_that_does_not_fit_is_told_why(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  assert_misfit(h100, 65, 16, 0, "a block has 2080 threads, but threads_per_sm is 2048");
  assert_misfit(h100, 32, 128, 0, "needs 131072 registers, but registers_per_sm is 65536");
  assert_misfit(machine_named("tk1"), 32, 40, 0, "needs 40960 registers, but registers_per_block is 32768");
  assert_misfit(machine_named("gtx480"), 1, 64, 0, "needs 64 registers, but max_registers_per_thread is 63");
  assert_misfit(h100, 1, 16, 228 * 1024, "234496 bytes of shared memory (233472 of its own), but shared_kib allows");
  assert_misfit(machine_with(h100, "l1_kib", 32), 1, 16, 32768, "but l1_kib allows 32768");
  assert_misfit(machine_with(h100, "carveout_kib", 16), 1, 16, 32768, "but carveout_kib allows 16384");
  assert_misfit(h100, 1, 16, UINT32_MAX, "shared_kib");
}

// The launches are those of tests/validation/h100/kernels.csv. Where the driver chose 100 KiB, eighths give 96.
static void the_carveout_follows_the_h100s_driver(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  assert_int_equal(fit(h100, 8, 16, 0).cache_kib, 256 - 32);    // saxpy
  assert_int_equal(fit(h100, 4, 32, 0).cache_kib, 256 - 32);    // softmax
  assert_int_equal(fit(h100, 8, 16, 1024).cache_kib, 256 - 32); // reduce
  assert_int_equal(fit(h100, 8, 32, 2048).cache_kib, 256 - 64); // sgemm_tiled
  assert_int_equal(fit(h100, 4, 32, 2048).cache_kib, 256 - 96); // nbody
  assert_int_equal(fit(h100, 8, 24, 4096).cache_kib, 256 - 96); // transpose_conflicts
  assert_int_equal(fit(h100, 1, 32, 0).cache_kib, 256 - 32);    // the pointer chase, which hits at 192 KiB
  assert_int_equal(fit(machine_with(h100, "carveout_kib", 100), 8, 16, 0).cache_kib, 156);
  assert_int_equal(fit(machine_with(h100, "carveout_kib", 999), 8, 16, 0).cache_kib, 0);
  assert_int_equal(fit(machine_named("gtx980"), 8, 16, 40000).cache_kib, 24);
}

static void other_archs_round_the_carveout_to_their_own_steps(void **state) {
  (void)state;
  assert_int_equal(fit(machine_named("v100"), 8, 16, 0).cache_kib, 128 - 8);
  assert_int_equal(fit(machine_named("v100"), 8, 16, 1280).cache_kib, 128 - 24); // twice 8 blocks of 1.25 KiB
  assert_int_equal(fit(machine_named("t4"), 8, 16, 0).cache_kib, 96 - 32);
}

static void any_size_of_l1_or_shared_memory_behaves(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  for (uint32_t kib = 0; kib < 600; kib++) {
    Machine l1 = machine_with(h100, "l1_kib", kib), shared = machine_with(h100, "shared_kib", kib);
    assert_int_equal(fit(l1, 8, 16, 0).blocks, 8);
    assert_int_equal(fit(shared, 8, 16, 0).blocks, 8);
    assert_int_equal(fit(l1, 8, 16, 0).cache_kib, kib * 7 / 8);
    Occupancy by_l1 = fit(l1, 4, 16, 19 * 1024), by_shared = fit(shared, 4, 16, 19 * 1024); // 20 KiB with the reserve
    assert_int_equal(by_l1.blocks, min32(kib, 228) / 20);
    assert_int_equal(by_shared.blocks, min32(kib, 256) / 20);
    assert_true(by_l1.cache_kib + 20 * by_l1.blocks <= kib);
    assert_true(by_l1.cache_kib >= (kib - 20 * by_l1.blocks) / 2);
    assert_true(by_shared.cache_kib + 20 * by_shared.blocks <= 256);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(resident_blocks_equal_nvidias_calculator),
                                     cmocka_unit_test(the_scarcest_resource_is_named),
                                     cmocka_unit_test(a_block_that_does_not_fit_is_told_why),
                                     cmocka_unit_test(the_carveout_follows_the_h100s_driver),
                                     cmocka_unit_test(other_archs_round_the_carveout_to_their_own_steps),
                                     cmocka_unit_test(any_size_of_l1_or_shared_memory_behaves)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
