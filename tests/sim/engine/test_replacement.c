// The ways and the replacement policies of both caches, against answers worked out by hand. See latencies.h.
#include "tests/sim/engine/latencies.h"

#include <stdio.h>

typedef struct {
  const char *name;
  const char *settings; // that make it the nearest cache, with 16 lines
} Cache;

static const Cache CACHES[] = {{"l1", "l1_kib=2"}, {"l2", "l1_caches_global=0 l2_kib=2"}};

static bool is_l1(const Cache *cache) { return !strcmp(cache->name, "l1"); }

// Not in the arena, which each new kernel empties.
static const char *settings_of(const Cache *cache, int ways, const char *policy) {
  static char text[128];
  snprintf(text, sizeof text, "%s %s_ways=%d %s_replacement=%s", cache->settings, cache->name, ways, cache->name,
           policy);
  return text;
}

// Chases `lines`, and tells for each after the bar whether it hit (h) or missed (m).
static const char *hits(const Cache *cache, int ways, const char *policy, const char *lines) {
  long longest_hit = is_l1(cache) ? 31 : 100;
  const char *letters = "";
  for (char *rest = arena_printf(&arena, "%s", chase_lines(lines, settings_of(cache, ways, policy))); *rest;)
    letters = arena_printf(&arena, "%s%c", letters, strtol(rest, &rest, 10) <= longest_hit ? 'h' : 'm');
  return letters;
}

static void lru_keeps_a_line_that_was_used_again_and_fifo_does_not(void **state) {
  (void)state;
  for (const Cache *cache = CACHES; cache < CACHES + LENGTH(CACHES); cache++) {
    assert_string_equal(hits(cache, 16, "lru", "0..15 0 16 | 0 2 1"), "hhm");
    assert_string_equal(hits(cache, 16, "fifo", "0..15 0 16 | 1 2 0"), "hhm");
    // Line 15 is the least recently used here. Second chance would evict line 0.
    assert_string_equal(hits(cache, 16, "lru", "0..15 15..0 16 | 0 15"), "hm");
  }
}

static void plain_lru_gives_no_bonus_for_a_hit(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0 0 1..8 | 0", "l1_kib=1 l1_reuse_bonus=4 l1_replacement=native"), "31");
  assert_string_equal(chase_lines("0 0 1..8 | 0", "l1_kib=1 l1_reuse_bonus=4 l1_replacement=lru"), "100");
}

static void the_native_rules_hold_for_any_ways(void **state) {
  (void)state;
  assert_string_equal(hits(&CACHES[0], 16, "native", "0..15 15..0 16 | 0 15"), "hm");
  // L2's 16 lines make one set of 11 ways.
  assert_string_equal(hits(&CACHES[1], 11, "native", "0..10 0 11 | 0 2 1"), "hhm");
  assert_string_equal(hits(&CACHES[1], 11, "native", "0..10 10..0 11 | 10 0"), "hm");
}

// Line 0 outlasts the 15 other ways, and then 8 more fills for each eight lines, as it does in two sets of 8 ways.
static void the_bonus_for_a_hit_does_not_shrink_with_more_ways(void **state) {
  (void)state;
  const Cache rewarding = {"l1", "l1_kib=2 l1_reuse_bonus=8"};
  assert_string_equal(hits(&rewarding, 16, "native", "0 0 1..30 | 0"), "h");
  assert_string_equal(hits(&rewarding, 16, "native", "0 0 1..32 | 0"), "m");
}

static void ways_that_do_not_divide_l1_leave_it_its_lines(void **state) {
  (void)state;
  assert_string_equal(hits(&CACHES[0], 11, "lru", "0..15 | 0 15"), "hh");
  assert_string_equal(hits(&CACHES[0], 11, "native", "0..15 0 16 | 0 2 1"), "hhm");
}

// The lines of a page take L2's sets in turn. In L1, line n goes by the fraction of 0.618 n, which is below 1/16 for
// the lines 0, 13 and 34.
static void lines_of_one_set_conflict_unless_it_has_a_way_for_each(void **state) {
  (void)state;
  assert_string_equal(hits(&CACHES[0], 1, "native", "0 13 | 0"), "m");
  assert_string_equal(hits(&CACHES[0], 1, "native", "0 1 | 0"), "h");
  assert_string_equal(hits(&CACHES[0], 2, "native", "0 13 | 0"), "h");
  assert_string_equal(hits(&CACHES[0], 2, "native", "0 13 34 | 0"), "m");
  assert_string_equal(hits(&CACHES[1], 1, "native", "0..16 | 1 0"), "hm");
  assert_string_equal(hits(&CACHES[1], 2, "native", "0 16 | 0"), "h");
  assert_string_equal(hits(&CACHES[1], 2, "native", "0 8 16 | 0"), "m");
}

static void more_ways_than_lines_add_no_room(void **state) {
  (void)state;
  for (const Cache *cache = CACHES; cache < CACHES + LENGTH(CACHES); cache++)
    assert_string_equal(hits(cache, 1024, "lru", "0..16 | 1 0"), "hm");
}

static void a_wide_set_finds_a_line_in_any_way(void **state) {
  (void)state;
  assert_string_equal(chase_lines("0..40 | 1 17 39 40 0", "l1_kib=5 l1_ways=40"), "31 30 30 30 100");
  assert_string_equal(chase_lines("0..40 | 1 17 39 40 0", "l1_caches_global=0 l2_kib=5 l2_ways=40"),
                      "100 100 100 100 300");
}

// Of 200 rounds through some lines, in one set of 16.
static uint64_t misses_in_loop(const Cache *cache, const char *policy, int lines) {
  const char *code = arena_printf(&arena, "for i < 200 * %d {\nb = load x[32 * (i %% %d)] after b\n}", lines, lines);
  Counters counters = run_warp(code, settings_of(cache, 16, policy)).counters;
  return is_l1(cache) ? counters.l1_miss_sectors : counters.l2_miss_sectors;
}

// With 17 lines one is always out. A random victim is needed again after 1 to 16 loads, so one load in 8.5 misses.
static void only_random_keeps_most_of_a_loop_that_is_a_line_too_long(void **state) {
  (void)state;
  for (const Cache *cache = CACHES; cache < CACHES + LENGTH(CACHES); cache++) {
    assert_int_equal(misses_in_loop(cache, "random", 16), 16);
    assert_int_equal(misses_in_loop(cache, "lru", 17), 3400);
    assert_int_equal(misses_in_loop(cache, "fifo", 17), 3400);
    assert_in_range(misses_in_loop(cache, "random", 17), 16 + 400 - 40, 16 + 400 + 40);
  }
}

// With 1.5 times 16 lines, a loop of up to 24 keeps all but the lines that it has just used. Of n lines, n - 16 then
// miss in every n - 1 loads.
static void protection_keeps_most_of_a_loop_up_to_its_length(void **state) {
  (void)state;
  const Cache protecting = {"l1", "l1_kib=2 l1_protection=1.5"};
  assert_string_equal(hits(&protecting, 16, "native", "0..16 | 0 14 16 15"), "hhhm");
  assert_in_range(misses_in_loop(&protecting, "native", 20), 16 + 3984 * 4 / 19, 16 + 3984 * 4 / 19 + 4);
  assert_in_range(misses_in_loop(&protecting, "native", 24), 16 + 4784 * 8 / 23, 16 + 4784 * 8 / 23 + 8);
  assert_int_equal(misses_in_loop(&protecting, "native", 26), 200 * 26);
  // Nine more lookups end the protection of line 0, so it goes as the least recently used.
  assert_string_equal(hits(&protecting, 16, "native", "0..15 1..9 16 | 9 0"), "hm");
}

static void every_policy_writes_back_what_it_evicts(void **state) {
  (void)state;
  const char *const policies[] = {"native", "lru", "fifo", "random"};
  const char *code = "store y[lane], a\nfor i < 400 {\nb = load x[32 * (i % 100)] after b\n}";
  for (size_t i = 0; i < LENGTH(policies); i++)
    assert_int_equal(run_warp(code, settings_of(&CACHES[1], 4, policies[i])).counters.dram_write_bytes, LINE_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {ENGINE_TEST(lru_keeps_a_line_that_was_used_again_and_fifo_does_not),
                                     ENGINE_TEST(plain_lru_gives_no_bonus_for_a_hit),
                                     ENGINE_TEST(the_native_rules_hold_for_any_ways),
                                     ENGINE_TEST(the_bonus_for_a_hit_does_not_shrink_with_more_ways),
                                     ENGINE_TEST(ways_that_do_not_divide_l1_leave_it_its_lines),
                                     ENGINE_TEST(lines_of_one_set_conflict_unless_it_has_a_way_for_each),
                                     ENGINE_TEST(more_ways_than_lines_add_no_room),
                                     ENGINE_TEST(a_wide_set_finds_a_line_in_any_way),
                                     ENGINE_TEST(only_random_keeps_most_of_a_loop_that_is_a_line_too_long),
                                     ENGINE_TEST(protection_keeps_most_of_a_loop_up_to_its_length),
                                     ENGINE_TEST(every_policy_writes_back_what_it_evicts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
