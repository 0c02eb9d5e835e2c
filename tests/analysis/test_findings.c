// A report's sentences, on sweeps whose shares, knees and winners are known.
#include "analysis/report/figures.h"
#include "analysis/report/findings.h"
#include "sim/base/bits.h"
#include "tests/analysis/sweep_fixture.h"
#include "tests/support/support.h"

static Study study;

static void examine(void) {
  Error error;
  if (!study_make((SqlTables){sweep_sheet(&arena, sweep), NULL}, (Question){0}, &study, &error))
    fail_msg("%s", error.message);
}

static const char *text_of(Phrases (*findings)(const Study *)) { return prose_join(&arena, findings(&study), "\n"); }

static double share_of(const char *name) {
  for (size_t i = 0; i < study.curves.count; i++)
    if (!strcmp(factor_name(study.curves.list[i].factor), name)) return study.curves.list[i].share;
  return NAN;
}

// Each axis is 1, 2, 4, 8. A time of 0 leaves the point out, as a job's `where` does.
static void add_grid(const char *workload, double (*time)(double a, double b)) {
  for (int64_t a = 1; a <= 8; a *= 2)
    for (int64_t b = 1; b <= 8; b *= 2)
      for (int64_t c = 1; c <= 8; c *= 2)
        if (time((double)a, (double)b) != 0)
          sweep_add(&arena, &sweep, (MadePoint){workload, a, b, c, time((double)a, (double)b)});
}

static double power_law(double a, double b) { return 512 / (a * a * b); }
static double knee_at_four(double a, double b) { return 64 / (fmin(a, 4) * b); }
static double under_a_budget(double a, double b) { return a * b > 8 ? 0 : 64 / (a * b); }
static double needs_small_a(double a, double b) { return a == 8 ? NAN : 8 / b; }

// log(time) is -2 log(a) - log(b), so the variances are as 4 to 1.
static void shares_are_those_of_the_variance(void **state) {
  (void)state;
  add_grid("w", power_law);
  examine();
  assert_true(fabs(share_of("a") - 0.8) < 1e-9 && fabs(share_of("b") - 0.2) < 1e-9 && share_of("c") == 0);
  assert_contains(text_of(findings_variance), "a explains the most: 80%");
  assert_contains(text_of(findings_best), "a=8, b=8, c=1" STRESS_END ": 1 on 108. It ties with 3 others");
  assert_contains(text_of(findings_best), "512 times as fast as the slowest");
}

static void a_knee_is_where_the_curve_goes_flat(void **state) {
  (void)state;
  add_grid("w", knee_at_four);
  examine();
  const char *text = text_of(findings_knees);
  assert_contains(text,
                  "a" STRESS_END " stops helping at 4: 4 is 4.00 times as fast as 1. More helps no point at all.");
  assert_contains(text, "b" STRESS_END " still helps at its largest value");
  assert_contains(text, "c" STRESS_END " had no effect on speed: the bottleneck is dram.");
}

// The plain mean at a = 8 is over b = 1 alone, and would show a gain of only 2.8.
static void a_budget_does_not_bend_the_curve(void **state) {
  (void)state;
  add_grid("w", under_a_budget);
  examine();
  assert_contains(text_of(findings_knees), "a" STRESS_END " and " STRESS "b" STRESS_END
                                           " still helps at its largest value: 8 is 8.00 times as fast");
  assert_true(fabs(share_of("a") + share_of("b") - 1) < 1e-9);
}

static void a_design_that_misses_a_workload_cannot_win(void **state) {
  (void)state;
  add_grid("easy", power_law);
  add_grid("hard", needs_small_a);
  examine();
  assert_contains(text_of(findings_best),
                  "The fastest of 48 designs is " STRESS "a=4, b=8, c=1" STRESS_END ": 2 on 104");
  assert_contains(text_of(findings_best), "Left out: 16 designs that are not ok on every workload.");
  assert_contains(text_of(findings_not_ok), "16 points (12%) are infeasible, with the reason threads");
  assert_contains(text_of(findings_not_ok), "only with a=8, and there to 50% of the points");
}

static double likes_only_b(double a, double b) { return 64 / b + 0 * a; }
static double speeds_up(double a, double b) { return 64 / (a > 1 ? 1.39 : 1) / b; }
static double slows_down(double a, double b) { return 64 / (a > 1 ? 0.83 : 1) / b; }

static void a_mean_does_not_hide_a_loss(void **state) {
  (void)state;
  static const char *const NAMES[] = {"w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7"};
  for (size_t i = 0; i < LENGTH(NAMES); i++) add_grid(NAMES[i], likes_only_b);
  add_grid("up", speeds_up);
  add_grid("down", slows_down);
  examine();
  const char *text = text_of(findings_knees);
  assert_contains(text, "disagree:" STRESS_END " from 1 to 2, up gains 39%, but down loses 17%.");
  assert_contains(text, " as fast as 4.\n"); // all agree on b, so nothing follows
}

static double needs_nothing(double a, double b) { return a + b > 0; }

static void what_holds_for_several_factors_is_said_once(void **state) {
  (void)state;
  add_grid("w", needs_nothing);
  examine();
  assert_string_equal(text_of(findings_knees),
                      "Each of " STRESS "a" STRESS_END ", " STRESS "b" STRESS_END " and " STRESS "c" STRESS_END
                      " had no effect on speed: the bottleneck is dram.");
}

static void two_values_get_no_plot(void **state) {
  (void)state;
  for (int64_t a = 1; a <= 2; a++)
    for (int64_t b = 1; b <= 3; b++)
      sweep_add(&arena, &sweep, (MadePoint){"w", a, b, 1, power_law((double)a, (double)b)});
  examine();
  Charts charts = figures_make(&study);
  Phrases titles = {0};
  for (size_t i = 0; i < charts.count; i++) *VECTOR_ADD(&arena, titles, 1) = charts.items[i].title;
  assert_contains(prose_join(&arena, titles, "\n"), "The effect of b");
  assert_null(strstr(prose_join(&arena, titles, "\n"), "The effect of a"));
}

int main(void) {
  const struct CMUnitTest tests[] = {SWEEP_TEST(shares_are_those_of_the_variance),
                                     SWEEP_TEST(a_knee_is_where_the_curve_goes_flat),
                                     SWEEP_TEST(a_budget_does_not_bend_the_curve),
                                     SWEEP_TEST(a_design_that_misses_a_workload_cannot_win),
                                     SWEEP_TEST(a_mean_does_not_hide_a_loss),
                                     SWEEP_TEST(what_holds_for_several_factors_is_said_once),
                                     SWEEP_TEST(two_values_get_no_plot)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
