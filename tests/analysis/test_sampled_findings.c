// A report on seeded samples, a search and a large result, all made up so that the truth is known.
#include "analysis/report/convergence.h"
#include "analysis/report/explorer.h"
#include "analysis/report/findings.h"
#include "sim/base/bits.h"
#include "tests/analysis/sweep_fixture.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

static Study study;

static void examine(const Sheet *sheet, Question question) {
  Error fault;
  if (!study_make((SqlTables){sheet, NULL}, question, &study, &fault)) fail_msg("%s", fault.message);
}

static const char *text_of(Phrases (*findings)(const Study *)) { return prose_join(&arena, findings(&study), "\n"); }

static const char *factor_ranked(size_t place) { return factor_name(study.curves.list[place].factor); }

// Each axis runs from 1 to 64. The times have a noise of 3%.
static void add_sample(uint64_t seed, size_t count, const char *workload, double (*time)(double a, double b)) {
  Random designs = random_from(seed), noise = random_from(seed + sweep.count + 1000);
  for (size_t i = 0; i < count; i++) {
    MadePoint point = {.workload = workload};
    point.a = random_between(&designs, 1, 64);
    point.b = random_between(&designs, 1, 64);
    point.c = random_between(&designs, 1, 64);
    point.time_us = (1 + random_below(&noise, 100) / 1000.0) * time((double)point.a, (double)point.b);
    sweep_add(&arena, &sweep, point);
  }
}

static double a_small_slope_and_a_knee(double a, double b) { return 1 / (pow(a, 0.15) * fmin(b, 16)); }

static void a_sample_ranks_the_effects_and_invents_none(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(5); seed++) {
    sweep.count = 0;
    add_sample(seed, 100, "w", a_small_slope_and_a_knee);
    examine(sweep_sheet(&arena, sweep), (Question){0});
    const char *text = text_of(findings_knees);
    assert_string_equal(factor_ranked(0), "b");
    assert_string_equal(factor_ranked(1), "a");
    assert_true(study.curves.list[1].share > 0 && study.curves.list[2].share == 0);
    assert_contains(text, "b" STRESS_END " gives most of its gain by ");
    assert_null(strstr(text, "hurts"));
    assert_null(strstr(text, "when it is low"));
    assert_contains(text, "may be worth nothing, or up to about: " STRESS "c");
    assert_contains(text_of(findings_variance), "fitted to 100 points. Its cross-validated error is ");
    assert_true(study.curves.model.error > 0.02 && study.curves.model.error < 0.2); // it cannot beat the noise
  }
}

static double needs_nothing(double a, double b) { return a + b > 0; }

static void noise_alone_gets_no_claim(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(3); seed++) {
    sweep.count = 0;
    add_sample(seed, 60, "one", needs_nothing);
    add_sample(seed, 60, "two", needs_nothing);
    examine(sweep_sheet(&arena, sweep), (Question){0});
    assert_string_equal(text_of(findings_knees), "");
    assert_contains(text_of(findings_variance), "It finds no effect that is certain");
  }
}

static double likes_a(double a, double b) { return 1 / (pow(a, 0.2) * b); }
static double dislikes_a(double a, double b) { return pow(a, 0.2) / b; }

static void effects_that_cancel_in_a_sample_are_told(void **state) {
  (void)state;
  add_sample(1, 100, "one", likes_a);
  add_sample(1, 100, "two", dislikes_a);
  examine(sweep_sheet(&arena, sweep), (Question){0});
  const char *text = text_of(findings_knees);
  assert_contains(text, "a" STRESS_END " has no certain effect on the mean. " STRESS "The workloads disagree:");
  assert_contains(text, ", one gains ");
  assert_contains(text, "but two loses ");
}

static double b_helps_large_a(double a, double b) { return 1 / (a * (a > 1 ? b : 1)); }

// All pairs that differ in b alone have a = 1, as they might where a search has settled.
static void pairs_in_one_corner_do_not_hide_an_effect(void **state) {
  (void)state;
  add_sample(1, 100, "w", b_helps_large_a);
  for (size_t i = 0; i < sweep.count; i++) sweep.items[i].c = 2 + (int64_t)i; // so that these form no pairs
  for (int64_t b = 1; b <= 12; b++) sweep_add(&arena, &sweep, (MadePoint){"w", 1, b, 1, 1});
  const Sheet *sheet = sweep_sheet(&arena, sweep);
  assert_true(no_effect_includes(no_effect_find(sheet), "b"));
  examine(sheet, (Question){0});
  assert_contains(text_of(findings_knees), "b" STRESS_END " helps");
  assert_null(strstr(text_of(findings_knees), "had no effect"));
}

// The area is 100 + a, and b is the round. The final front is (101, 8) and (200, 1).
static void a_search_is_held_against_its_final_front(void **state) {
  (void)state;
  static const MadePoint POINTS[] = {
      {"w", 1, 1, 1, 16}, {"w", 100, 2, 2, 2}, {"w", 1, 3, 3, 8}, {"w", 100, 3, 4, 1}, {"w", 50, 4, 5, 9}};
  for (size_t i = 0; i < LENGTH(POINTS); i++) sweep_add(&arena, &sweep, POINTS[i]);
  const Sheet *sheet = sweep_sheet(&arena, sweep);
  Column *rounds = table_find(&sheet->table, "b");
  *rounds = (Column){"round", .kind = VALUE_INTEGER, .cells = rounds->cells};
  const char *goals[] = {"area_mm2", "time_us"};
  examine(sheet, (Question){.goals.minimised = {goals, 2, 2}});
  Convergence search = convergence_find(&study);
  const double expected[] = {sqrt(2 * 16) - 1, sqrt(200.0 / 101 * 2) - 1, 0, 0};
  assert_int_equal(search.round_count, LENGTH(expected));
  for (size_t i = 0; i < LENGTH(expected); i++) assert_true(fabs(search.gaps[i] - expected[i]) < 1e-12);
  assert_contains(text_of(findings_search),
                  "within 1% of its final front in round 3 of 4. After round 1 it was 466% behind.");
}

// The time falls with a, so each a has one design on the front. The slowest design is given the most gops.
static void a_page_keeps_the_leaders_of_a_large_result(void **state) {
  (void)state;
  enum { SLOWEST = 499 };
  for (int64_t a = 1; a <= 20; a++)
    for (int64_t b = 1; b <= 500; b++)
      sweep_add(&arena, &sweep, (MadePoint){"w", a, b, 1, (double)(1000 + b) / (double)a});
  const Sheet *sheet = sweep_sheet(&arena, sweep);
  column_set(table_find(&sheet->table, "gops"), SLOWEST, value_of_real(1e6));
  examine(sheet, (Question){0});
  const char *metrics[] = {"time_us", "area_mm2", "gops"};
  Rows rows = explorer_choose_rows(&study, (Phrases){metrics, 3, 3}, 200);
  size_t on_front = 0;
  for (size_t i = 0; i < rows.count; i++) on_front += sweep.items[rows.rows[i]].b == 1;
  assert_int_equal(rows.count, 200);
  assert_int_equal(on_front, 20);
  assert_int_equal(rows.rows[0], study.sorted.rows[0]);
  assert_int_equal(rows.rows[rows.count - 1], SLOWEST);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SWEEP_TEST(a_sample_ranks_the_effects_and_invents_none), SWEEP_TEST(noise_alone_gets_no_claim),
      SWEEP_TEST(effects_that_cancel_in_a_sample_are_told),    SWEEP_TEST(pairs_in_one_corner_do_not_hide_an_effect),
      SWEEP_TEST(a_search_is_held_against_its_final_front),    SWEEP_TEST(a_page_keeps_the_leaders_of_a_large_result)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
