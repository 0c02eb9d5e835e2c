// The kernel language's synchronising and asynchronous operations.
#include "sim/engine/simulate.h"
#include "sim/kernel/async_words.h"
#include "sim/machine/arch.h"
#include "tests/sim/workload/written.h"
#include "tests/support/random.h"

#define HEAD                                                                                                           \
  "kernel k\nlaunch blocks = 8, warps = 4, cluster = 4\nglobal float x[64], y[16][100]\nshared mbarrier one, bar[3]\n" \
  "reg int4 a\n"

static void skip_to(Player *player, Class kind) {
  do assert_true(player_next(player));
  while (player->instruction->kind != kind);
}

static void settings_reach_the_instruction(void **state) {
  (void)state;
  const Kernel *kernel = build_text(HEAD "barrier id 3 threads 64\nbarrier_arrive threads 128 id 15\nset_registers 40\n"
                                         "wgmma 128 after a\nwgmma 8, a\nshared int s\na.x = load s remote\n");
  const Instruction *code = kernel->instructions;
  assert_int_equal(kernel->cluster_size, 4);
  assert_true(code[0].barrier == 3 && code[0].barrier_warps == 2 && !code[0].flags);
  assert_true(code[1].barrier == 15 && code[1].barrier_warps == 0 && code[1].flags == FLAG_ARRIVE_ONLY);
  assert_int_equal(code[2].amount, 40);
  assert_int_equal(code[3].work, 64 * 128 * 16 / 4);
  assert_int_equal(code[3].amount, (64 + 128) * 16 * 2 / 4);
  assert_true(!code[3].sources[0].count && code[3].sources[1].first == REGISTER_GENERAL);
  assert_int_equal(code[4].amount, 8 * 16 * 2 / 4);
  assert_true(code[4].sources[0].first == REGISTER_GENERAL && code[4].sources[0].count == 4);
  assert_int_equal(code[5].flags, FLAG_REMOTE);
}

static void mbarrier_words_follow_lanes_trips_and_ranks(void **state) {
  (void)state;
  const Kernel *kernel = build_text(HEAD "mbarrier_init bar[lane] count 7 when lane < 2\nfor i < 5 {\n"
                                         "mbarrier_arrive bar[i] expect 10 at rank - lane / 2 when lane < 5\n"
                                         "mbarrier_wait bar[i % 3] parity i / 3\n}\n");
  Player player = player_start(kernel, 5, 0);
  skip_to(&player, CLASS_MBARRIER_INIT);
  const MbarrierWords *words = (const MbarrierWords *)player.access;
  const MbarrierUse inits[] = {{place_make(OWN_RANK, 16), .init = {7, 0}}, {place_make(OWN_RANK, 24), .init = {7, 0}}};
  assert_int_equal(words->count, 2);
  assert_memory_equal(words->uses, inits, sizeof inits);
  for (uint32_t i = 0; i < 5; i++) {
    uint32_t offset = 16 + 8 * (i % 3);
    const MbarrierUse arrivals[] = {{place_make(1, offset), .arrive = {2, 20}},
                                    {place_make(0, offset), .arrive = {2, 20}},
                                    {place_make(3, offset), .arrive = {1, 10}}};
    const MbarrierUse check = {place_make(OWN_RANK, offset), .check = {i / 3, NO_WAIT_NUMBER}};
    skip_to(&player, CLASS_MBARRIER_ARRIVE);
    assert_int_equal(words->count, 3);
    assert_memory_equal(words->uses, arrivals, sizeof arrivals);
    skip_to(&player, CLASS_MBARRIER_CHECK);
    assert_int_equal(words->count, 1);
    assert_memory_equal(words->uses, &check, sizeof check);
    assert_int_equal(player.instruction->result.first, REGISTER_PHASE);
    assert_true(player_next(&player));
    assert_int_equal(player.instruction->sources[0].first, REGISTER_PHASE);
  }
}

static void a_copy_is_one_box(void **state) {
  (void)state;
  const Kernel *kernel =
      build_text(HEAD "bulk_load y[block][4], bar[1] bytes 64 rows 3 tensor_map multicast 3 << (rank & 2)\n"
                      "bulk_store x[thread] bytes 48 when lane == 1\n");
  Player player = player_start(kernel, 7, 1);
  skip_to(&player, CLASS_BULK_LOAD);
  const uint32_t load[] = {1, 3 * 64, 24, 0xc, (2 << 20) + 7 * 400 + 16, 0, 64, 3, 400};
  assert_memory_equal(player.access, load, sizeof load);
  assert_int_equal(player.instruction->flags, FLAG_TENSOR_MAP);
  skip_to(&player, CLASS_BULK_STORE);
  const uint32_t store[] = {1, 48, NO_MBARRIER, 0, 33 * 4, 0, 48, 1, 0};
  assert_memory_equal(player.access, store, sizeof store);
}

static void without_lanes_an_operation_is_a_nop(void **state) {
  (void)state;
  const Kernel *kernel =
      build_text(HEAD "const w = warp == 1\nmbarrier_wait one parity 0 when w\nwgmma 8 when w\n"
                      "barrier id 1 when w\ncluster_arrive when w\nbulk_store x[0] bytes 16 when w\n");
  for (uint32_t warp = 0; warp < 4; warp++) {
    uint32_t count = 0;
    for (Player player = player_start(kernel, 0, warp); player_next(&player); count++)
      assert_int_equal(player.instruction->kind == CLASS_NOP, warp != 1);
    assert_int_equal(count, 6);
  }
}

typedef struct {
  uint32_t newest[REGISTER_GENERAL]; // 1 + the number of the last group that wrote each register
  uint32_t groups;
} GroupLog;

// A wait must read the newest group that it covers, and none that it leaves.
static void follow_groups(GroupLog *log, const Instruction *instruction, uint32_t left) {
  if (instruction->kind == CLASS_WGMMA || instruction->kind == CLASS_BULK_STORE)
    log->newest[instruction->result.first] = ++log->groups;
  if (instruction->kind != CLASS_NOP || !instruction->sources[0].count) return;
  uint32_t awaited = 0;
  for (const Operand *source = instruction->sources; source < instruction->sources + SOURCE_LIMIT; source++)
    for (uint32_t i = 0; i < source->count; i++) awaited = max32(awaited, log->newest[source->first + i]);
  assert_int_equal(awaited, log->groups - min32(left, log->groups));
}

static void groups_and_counters_stay_right_in_nested_loops(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(200); seed++) {
    Random random = random_from(seed);
    bool products = one_in(&random, 2);
    uint32_t left = random_below(&random, products ? 8 : 5);
    uint32_t outer = random_below(&random, 12);
    uint32_t inner = random_below(&random, 20);
    const char *group =
        products ? "wgmma 8\nwgmma_commit\nwgmma_wait" : "bulk_store x[0] bytes 16\ncopy_commit\ncopy_wait";
    char text[512];
    sprintf(text,
            HEAD "if warp == 2 {\n%s %u\n}\nfor i < %u - warp {\nfor j < %u + warp {\n%s %u\n"
                 "bulk_load y[i][j], one bytes 4\n}\n%s %u\n}\n%s %u\n",
            group, left, outer, inner, group, left, group, left, group, left);
    const Kernel *kernel = build_text(text);
    for (uint32_t warp = 0; warp < 4; warp++) {
      GroupLog log = {0};
      uint32_t trips = 0;
      uint32_t row = max32(inner + warp, 1);
      for (Player player = player_start(kernel, 0, warp); player_next(&player);) {
        follow_groups(&log, player.instruction, left);
        if (player.instruction->kind != CLASS_BULK_LOAD) continue;
        assert_int_equal(box_address(((const CopyWords *)player.access)->boxes),
                         (2 << 20) + 400 * (trips / row) + 4 * (trips % row));
        trips++;
      }
      uint32_t outer_trips = outer - min32(warp, outer);
      assert_int_equal(trips, outer_trips * (inner + warp));
      assert_int_equal(log.groups, (warp == 2) + trips + outer_trips + 1);
    }
  }
}

static void the_new_words_are_still_free_as_names(void **state) {
  (void)state;
  const Kernel *kernel =
      build_text("kernel k\nparam cluster = 2 in 1..2\nconst rank = 1, rows = 2\nlaunch warps = cluster\n"
                 "reg int id, threads[2], wgmma, remote, count\nshared int mbarrier\n"
                 "wgmma = int remote, count\nbarrier id\nbarrier threads[rank], id when 0\n"
                 "barrier id rows\nremote = load mbarrier\n");
  const Instruction *code = kernel->instructions;
  assert_int_equal(code[1].sources[0].count, 1);
  assert_true(code[2].kind == CLASS_BARRIER && code[2].sources[1].first == code[1].sources[0].first);
  assert_true(code[3].barrier == 2 && !code[3].sources[0].count);
}

static void each_mistake_names_its_line_and_cause(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"kernel k\nlaunch blocks = 3, warps = 1, cluster = 2\nnop", ":2: 3 blocks do not make whole clusters of 2"},
      {"kernel k\nlaunch blocks = 17, warps = 1, cluster = 17\nnop", "cluster must be from 1 to 16"},
      {"kernel k\nlaunch warps = 1\nshared int s\nr0 = load s remote", ":4: a 'remote' access needs a launch"},
      {HEAD "a = load x[0] remote", "only an access to shared memory"},
      {HEAD "barrier id 16", ":6: id must be from 0 to 15"},
      {HEAD "barrier threads 48", "a multiple of 32, not 48"},
      {HEAD "barrier threads 160", "from 32 to 128"},
      {HEAD "barrier_arrive id 1", "needs the clause 'threads'"},
      {HEAD "set_registers", "expected the registers per thread"},
      {HEAD "wgmma 12", "a multiple of 8, not 12"},
      {HEAD "a = wgmma 8", "has no result"},
      {HEAD "wgmma_wiat 0", "did you mean 'wgmma_wait'"},
      {HEAD "wgmma_wait 8", "from 0 to 7"},
      {HEAD "copy_wait 5", "from 0 to 4"},
      {HEAD "copy_wait 0 after a, a, a, a, a", "at most 4 operands"},
      {HEAD "wgmma_commit after a", "is no instruction"},
      {HEAD "mbarrier_init x[0] count 1", "'x' is not declared with 'shared mbarrier'"},
      {HEAD "mbarrier_init one count 0", "count must be from 1"},
      {HEAD "mbarrier_init one count 1 count 1", "'count' is given twice"},
      {HEAD "mbarrier_wait one, 0", "the clauses of mbarrier_wait are parity, after and when"},
      {HEAD "mbarrier_wait bar[lane] parity 0", "only if one lane is active"},
      {HEAD "mbarrier_arrive one at 4", "a rank must be from 0 to 3"},
      {HEAD "mbarrier_arrive one at 1 after_copies", "has no 'at'"},
      {HEAD "shared char big[1 << 24]\nshared mbarrier far\nmbarrier_arrive far", "in the first 16 MiB"},
      {HEAD "bulk_load x[0] bytes 16", "the mbarrier to pay"},
      {HEAD "bulk_load x[0], one bytes 16 multicast 16", "from 1 to 15"},
      {HEAD "bulk_store one bytes 16", "only its place in global memory"},
      {HEAD "bulk_store x[0] bytes 16 rows 2", "needs a 'pitch'"},
      {HEAD "bulk_store y[0][0] bytes 1 << 20 rows 33", "more than 32 MiB"},
      {HEAD "bulk_store x[0] bytes 1 rows 100 pitch 1 << 31", "further than all global memory"},
      {HEAD "for i < 6 {\ncopy_async x[i]\ncopy_commit\n}\ncopy_wait 0",
       ":10: this would wait for a group with 5 or more"},
      {HEAD "wgmma 8\nwgmma_commit\nwgmma_commit\nwgmma_wait 0", ":9: this would wait for a group"}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    if (try_build(scratch_file("k.wfk", cases[i][0]), "")) fail_msg("no error in: %s", cases[i][0]);
    assert_contains(error.message, cases[i][1]);
  }
}

static Result run_on_h100(const Kernel *kernel) {
  Arch arch;
  Result result;
  assert_true(arch_load("h100", NULL, &arch, &error));
  assert_true(simulate(&arch.machine, &(Program){.launches = kernel, .count = 1}, NULL, &result, &error));
  return result;
}

static void a_wrong_protocol_is_a_deadlock_that_names_warp_and_barrier(void **state) {
  (void)state;
  Result result = run_on_h100(build_text(HEAD "if thread == 64 {\nmbarrier_init bar[1] count 1\n"
                                              "mbarrier_arrive bar[1] expect 256\nbulk_load x[0], bar[1] bytes 192\n"
                                              "mbarrier_wait bar[1] parity 0\n}\n"));
  assert_int_equal(result.status, STATUS_FAILED);
  assert_contains(result.why.message, "warp 2");
  assert_contains(result.why.message, "0x18, whose phase 0 has had 1 of 1 arrivals and lacks 64 bytes");
}

static void every_operation_runs_in_one_kernel(void **state) {
  (void)state;
  Result result = run_on_h100(build("tests/fuzz/seeds/kernel/async.wfk", ""));
  assert_string_equal(result.why.message, "");
  assert_int_equal(result.counters.tma_load_bytes, 2 * 5 * 256);
  assert_int_equal(result.counters.tma_store_bytes, 2 * 5 * 128);
  assert_int_equal(result.counters.approximated_waits, 0);
}

static void more_stages_help_the_gemm_until_shared_memory_is_full(void **state) {
  (void)state;
  uint64_t before = UINT64_MAX;
  for (uint32_t stages = 1; stages <= 5; stages++) {
    char settings[32];
    sprintf(settings, "stages=%u", stages);
    Result result = run_on_h100(build("ws_gemm", settings));
    assert_int_equal(result.status, stages < 5 ? STATUS_OK : STATUS_INFEASIBLE);
    if (stages == 5) break;
    assert_in_range(result.active_cycles, 1, stages < 4 ? before - 1 : before + before / 100); // three are enough
    before = result.active_cycles;
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(settings_reach_the_instruction),
                                     cmocka_unit_test(mbarrier_words_follow_lanes_trips_and_ranks),
                                     cmocka_unit_test(a_copy_is_one_box),
                                     cmocka_unit_test(without_lanes_an_operation_is_a_nop),
                                     cmocka_unit_test(groups_and_counters_stay_right_in_nested_loops),
                                     cmocka_unit_test(the_new_words_are_still_free_as_names),
                                     cmocka_unit_test(each_mistake_names_its_line_and_cause),
                                     cmocka_unit_test(a_wrong_protocol_is_a_deadlock_that_names_warp_and_barrier),
                                     cmocka_unit_test(every_operation_runs_in_one_kernel),
                                     cmocka_unit_test(more_stages_help_the_gemm_until_shared_memory_is_full)};
  return cmocka_run_group_tests(tests, NULL, forget_kernel);
}
