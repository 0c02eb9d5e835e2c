// How a trace's blocks form clusters, in each of its forms, and what clusters fall back on if they are not whole.
#include "tests/sim/workload/async_traces.h"
#include "tests/sim/workload/digest.h"
#include "tests/sim/workload/packing.h"

// Each block of a pair sends a line to both, and waits for two.
#define CLUSTER_SYNC ALL "0 UCGABAR_ARV 0 0 0 0 Val\n" ALL "0 UCGABAR_WAIT 0 0 0 0 Val\n"
#define EXCHANGE(own)                                                                                                  \
  INIT(own)                                                                                                            \
  CLUSTER_SYNC ONE "1 R255 SYNCS.ARRIVE.TRANS64 2 R0 R6 4 2 " own " 0 0 Val 1 00000100\n" ONE                          \
                   "0 UBLKCP.S.G.MULTICAST 0 64 " own                                                                  \
                   " 1 0x3 128 0 4 0x7f0000000000 2 64 0 0 NoVal\n" CHECK(own, EVEN) BRANCH EXIT

static const char *const RANKS[] = {EXCHANGE("0x400"), EXCHANGE("0x1000400")};

// The first blocks of a grid of two by two, whose clusters are its columns.
static const char *columns(uint32_t count) {
  const char *text = "";
  for (uint32_t i = 0; i < count; i++) text = arena_printf(&texts, "%s%s", text, member_of(i % 2, i / 2, RANKS[i / 2]));
  return text;
}

static void the_blocks_of_a_cluster_need_not_be_neighbours(void **state) {
  (void)state;
  const Kernel *kernel = open_text(header_of(4, 1, KEYS), columns(4));
  assert_int_equal(kernel->cluster_size, 2);
  assert_memory_equal(kernel->cluster_order, ((uint32_t[]){0, 2, 1, 3}), 4 * sizeof(uint32_t));
  Result result = run_trace(kernel);
  assert_int_equal(result.counters.tma_load_bytes, 4 * 256);
  assert_int_equal(result.counters.unmodelled_instructions + result.counters.approximated_waits, 0);
}

// Of two blocks or fewer, none has rank 1. Only the multicast shows that there was one.
static void clusters_that_are_not_whole_fall_back(void **state) {
  (void)state;
  for (uint32_t count = 1; count < 4; count++) {
    const Kernel *kernel = open_text(header_of(4, 1, KEYS), columns(count));
    assert_int_equal(kernel->cluster_blocks, 2);
    assert_int_equal(kernel->cluster_size, 0);
    assert_int_equal(run_trace(kernel).counters.unmodelled_instructions, 5 * count);
  }
}

// The barrier was for warp 0 alone, but an old trace does not say so.
static void an_unknown_clusters_barrier_cannot_deadlock_with_a_named_one(void **state) {
  (void)state;
  const char *lines = ALL "0 BAR.SYNC 0 0\n" CLUSTER_SYNC EXIT NEXT_WARP CLUSTER_SYNC EXIT;
  assert_int_equal(run_trace(open_text(header_of(1, 2, KEYS), block_of("", lines))).counters.unmodelled_instructions,
                   4);
}

static void a_generic_access_may_be_to_another_blocks_shared_memory(void **state) {
  (void)state;
  const char *load = ALL "1 R2 LD.E 1 R4 4 1 0x7e0001000400 4 0 0 NoVal\n";
  const Kernel *kernel =
      open_text(header_of(2, 1, KEYS), arena_printf(&texts, "%s%s", member_of(0, 0, load), member_of(0, 1, load)));
  assert_int_equal(first_of_block(kernel, 0).instruction->kind, CLASS_SHARED_LOAD);
  assert_int_equal(first_of_block(kernel, 0).instruction->flags, FLAG_REMOTE);
  assert_int_equal(first_of_block(kernel, 1).instruction->flags, 0);
}

static const char *raw_columns(void) {
  const char *text = "";
  for (uint32_t block = 4; block--;) {
    char *lines = arena_printf(&texts, "%s", RANKS[block / 2]);
    uint32_t pc = 0;
    for (char *line; (line = strtok_r(lines, "\n", &lines)); pc += 16)
      text = arena_printf(&texts, "%s%u 0 0 0 %u 0 0 0 %u 0 %u %04x %s\n", text, block, block % 2, block / 2, block / 2,
                          pc, line);
  }
  return text;
}

static bool is_second(const void *context, uint64_t launch) {
  (void)context;
  return launch == 2;
}

static void assert_same_run(const Kernel *kernel, uint64_t digest, const Result *expected) {
  Result result = run_trace(kernel);
  assert_int_equal(digest_kernel(kernel, DIGEST_ALL), digest);
  assert_int_equal(result.cycles, expected->cycles);
  assert_memory_equal(&result.counters, &expected->counters, sizeof result.counters);
}

static void packed_raw_and_chosen_launches_run_as_the_text_does(void **state) {
  (void)state;
  const Kernel *kernel = open_text(header_of(4, 1, KEYS), columns(4));
  uint64_t digest = digest_kernel(kernel, DIGEST_ALL);
  Result expected = run_trace(kernel);
  assert_same_run(open_path(pack(scratch_path("kernel-1.traceg"))), digest, &expected);

  forget_kernel(NULL);
  const char *list = scratch_file("kernelslist.g", "kernel-1.traceg\nkernel-1.traceg\n");
  assert_true(trace_load(&workload, list, &(LaunchChoice){is_second, NULL, 2}, &error));
  assert_same_run(&workload.program.launches[1], digest, &expected);

  assert_same_run(open_text(header_of(4, 1, KEYS), raw_columns()), digest, &expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {TRACE_TEST(the_blocks_of_a_cluster_need_not_be_neighbours),
                                     TRACE_TEST(clusters_that_are_not_whole_fall_back),
                                     TRACE_TEST(an_unknown_clusters_barrier_cannot_deadlock_with_a_named_one),
                                     TRACE_TEST(a_generic_access_may_be_to_another_blocks_shared_memory),
                                     TRACE_TEST(packed_raw_and_chosen_launches_run_as_the_text_does)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
