// Applications that run together, against answers worked out by hand for the machine of small.h.
#include "tests/sim/engine/small.h"

enum { SM_LIMIT = 8 };

typedef struct {
  Result result;
  Part parts[4];
  uint32_t blocks[2][SM_LIMIT]; // of each application on each SM
  BlockEvent ended[LOG_LIMIT];
  size_t ended_count;
  uint64_t warps, warp_instructions;
} Shared;

static void note_block(void *context, const BlockEvent *event) {
  Shared *shared = context;
  shared->blocks[event->application][event->sm]++;
  if (shared->ended_count < LOG_LIMIT) shared->ended[shared->ended_count++] = *event;
}

static void note_warp(void *context, const WarpEvent *event) {
  Shared *shared = context;
  shared->warps++;
  shared->warp_instructions += event->warp_instructions;
}

static Shared run_together(Program first, Program second, const char *settings) {
  Shared shared = {0};
  Observer observer = {.context = &shared, .block_ended = note_block, .warp_ended = note_warp};
  machine = small_machine(settings);
  assert_true(simulate_together(&machine, (Program[]){first, second}, 2,
                                &(Options){.observer = &observer, .parts = shared.parts}, &shared.result, &error));
  return shared;
}

static Workload chains;
static Arena kept;

static int open_chain(void **state) {
  (void)state;
  return !workload_open(&chains, "chain", &error);
}

static int close_chain(void **state) {
  (void)state;
  workload_close(&chains);
  arena_free(&kept);
  return 0;
}

// It stays valid when the next is built. A warp of it takes 4 cycles an instruction.
static Program chain(const char *settings) {
  Program program;
  assert_true(workload_build(&chains, values_of(&chains, settings), &kept, &program, &error));
  return program;
}

static void assert_blocks(const Shared *shared, uint32_t application, const uint32_t expected[4]) {
  assert_memory_equal(shared->blocks[application], expected, 4 * sizeof *expected);
}

static void two_applications_fill_each_others_gaps(void **state) {
  (void)state;
  Shared shared = run_together(chain("warps=1 length=10"), chain("warps=1 length=20"), "");
  assert_int_equal(shared.parts[0].cycles, 40);
  assert_int_equal(shared.parts[1].cycles, 81);
  assert_int_equal(shared.parts[1].application, 1);
  assert_int_equal(shared.result.cycles, 81);
  assert_int_equal(shared.result.longest_application, 1);
  assert_int_equal(shared.warps, 2);
  assert_int_equal(shared.warp_instructions, 30);
}

static void apps_per_sm_makes_one_wait_for_the_other(void **state) {
  (void)state;
  Shared shared = run_together(chain("warps=1 length=10"), chain("warps=1 length=20"), "apps_per_sm=1");
  assert_int_equal(shared.ended[1].start_cycle, 40 + 50);
  assert_int_equal(shared.result.cycles, 40 + 50 + 80);
  shared =
      run_together(chain("warps=1 length=10 blocks=4"), chain("warps=1 length=10 blocks=4"), "sms=4 apps_per_sm=1");
  assert_blocks(&shared, 0, (uint32_t[]){2, 0, 2, 0});
  assert_blocks(&shared, 1, (uint32_t[]){0, 2, 0, 2});
}

static void blocks_of_two_applications_compete_for_each_resource(void **state) {
  (void)state;
  const char *const kernels[] = {"warps=2 length=10", "warps=1 length=10", "warps=1 length=10 registers=64",
                                 "warps=1 length=10 shared_bytes=3072"};
  const char *const tight[] = {"threads_per_sm=96", "blocks_per_sm=1", "registers_per_sm=3072 register_partitions=1",
                               "shared_kib=5"};
  const char *const ample[] = {"threads_per_sm=128", "blocks_per_sm=2", "registers_per_sm=4096 register_partitions=1",
                               "shared_kib=6"};
  for (size_t i = 0; i < LENGTH(kernels); i++) {
    Shared shared = run_together(chain(kernels[i]), chain(kernels[i]), tight[i]);
    assert_int_equal(shared.ended[1].start_cycle, shared.ended[0].end_cycle + 50);
    assert_int_equal(run_together(chain(kernels[i]), chain(kernels[i]), ample[i]).ended[1].start_cycle, 0);
  }
}

static void an_application_never_leaves_its_sms(void **state) {
  (void)state;
  Program small = chain("warps=1 length=10 blocks=30"), large = chain("warps=1 length=10 blocks=12");
  Shared shared = run_together(small, large, "sms=4 blocks_per_sm=1 sms_per_app=2");
  assert_blocks(&shared, 0, (uint32_t[]){15, 15, 0, 0});
  assert_blocks(&shared, 1, (uint32_t[]){0, 0, 6, 6});
  small.sms = 1;
  large.sms = 3;
  shared = run_together(small, large, "sms=4 blocks_per_sm=1");
  assert_blocks(&shared, 0, (uint32_t[]){30, 0, 0, 0});
  assert_blocks(&shared, 1, (uint32_t[]){0, 4, 4, 4});
  assert_int_equal(shared.parts[1].sms_used, 3);
  assert_int_equal(shared.parts[0].warp_instructions, 300);
  assert_int_equal(shared.parts[1].warp_instructions, 120);
  assert_int_equal(shared.result.counters.warp_instructions, 420);
  assert_int_equal(run(small.launches, "sms=4 sms_per_app=1").sms_used, 1);
}

static void a_launch_follows_its_own_application_alone(void **state) {
  (void)state;
  Kernel twice[2] = {*chain("warps=1 length=10").launches};
  twice[1] = twice[0];
  Shared shared = run_together((Program){.launches = twice, .count = 2}, chain("warps=1 length=100"), "sms=2");
  assert_int_equal(shared.parts[1].start_cycle, 40);
  assert_int_equal(shared.parts[1].cycles, 50 + 40);
  assert_int_equal(shared.parts[2].cycles, 400);
  assert_blocks(&shared, 0, (uint32_t[]){2, 0, 0, 0});
}

static void applications_share_no_addresses(void **state) {
  (void)state;
  Program reader = {.launches = kernel_of("blocks = 1, warps = 2", "a = load x[lane]"), .count = 1};
  assert_int_equal(run(reader.launches, "").counters.dram_read_bytes, 128);
  assert_int_equal(run_together(reader, reader, "").result.counters.dram_read_bytes, 256);
}

static void a_block_that_cannot_fit_names_its_application(void **state) {
  (void)state;
  Result result = run_together(chain("warps=1"), chain("warps=8"), "threads_per_sm=128").result;
  assert_int_equal(result.status, STATUS_INFEASIBLE);
  assert_non_null(strstr(result.why.message, "(application 2)"));
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(two_applications_fill_each_others_gaps),
                                     ENGINE_TEST(apps_per_sm_makes_one_wait_for_the_other),
                                     ENGINE_TEST(blocks_of_two_applications_compete_for_each_resource),
                                     ENGINE_TEST(an_application_never_leaves_its_sms),
                                     ENGINE_TEST(a_launch_follows_its_own_application_alone),
                                     ENGINE_TEST(applications_share_no_addresses),
                                     ENGINE_TEST(a_block_that_cannot_fit_names_its_application)};
  return cmocka_run_group_tests(tests, open_chain, close_chain);
}
