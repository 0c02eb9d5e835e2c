// Means, spreads and ties over layout_seed, on times that are made up.
#include "analysis/plot/request.h"
#include "analysis/query/ranking.h"
#include "analysis/report/findings.h"
#include "tests/analysis/sweep_fixture.h"
#include "tests/support/support.h"

static Error error;

// The axis c stands for the seed.
static void add(const char *workload, int64_t a, double first_time, double second_time) {
  sweep_add(&arena, &sweep, (MadePoint){workload, a, 0, 1, first_time});
  sweep_add(&arena, &sweep, (MadePoint){workload, a, 0, 2, second_time});
}

static SqlTables tables(void) {
  const Sheet *sheet = sweep_sheet(&arena, sweep);
  table_find(&sheet->table, "c")->name = "layout_seed";
  return (SqlTables){sheet, NULL};
}

static Ranking rank(RankingRequest request) {
  Ranking ranking;
  if (!ranking_make(tables(), &request, &ranking, &error)) fail_msg("%s", error.message);
  return ranking;
}

static const char *cells(Ranking ranking, const char *name) {
  const Column *column = table_find(&ranking.table, name);
  Phrases texts = {0};
  assert_non_null(column);
  for (size_t row = 0; row < ranking.table.row_count; row++)
    *VECTOR_ADD(&arena, texts, 1) = prose_value(&arena, column_get(column, row));
  return prose_join(&arena, texts, " ");
}

// The means are 32, 8, 4 and 16. The luckiest point, and the one that ran at all, belong to designs that do not win.
static void add_five_designs(void) {
  add("w", 1, 16, 64);
  add("w", 2, 1, 64);
  add("w", 3, 2, 8);
  add("w", 4, 16, 16);
  add("w", 5, 0.5, NAN);
}

static void a_ranking_is_of_means_and_names_ties(void **state) {
  (void)state;
  add_five_designs();
  Ranking ranking = rank((RankingRequest){0});
  assert_string_equal(cells(ranking, "a"), "3 2 4 1");
  assert_string_equal(cells(ranking, "time_us"), "4 8 16 32");
  assert_string_equal(cells(ranking, "time_us_spread"), "6 63 0 48");
  assert_string_equal(cells(ranking, "against_first"), "none tie worse worse");
  assert_null(table_find(&ranking.table, "layout_seed"));
  assert_contains(prose_join(&arena, ranking.notes, " "), "1 point that is not ok");
  assert_contains(prose_join(&arena, ranking.notes, " "), "the first ties with 1 other point.");
}

static void a_condition_must_hold_with_every_seed_unless_it_names_them(void **state) {
  (void)state;
  add_five_designs();
  assert_string_equal(cells(rank((RankingRequest){.where = "time_us < 20"}), "a"), "3 4");
  assert_string_equal(cells(rank((RankingRequest){.where = "layout_seed = 1"}), "a"), "5 2 3 1 4");
}

// With either seed the mean of a = 1 is 4, so it does not tie with 2, although it does on each workload alone.
static void a_spread_is_that_of_the_mean_over_workloads(void **state) {
  (void)state;
  add("v", 1, 2, 8);
  add("w", 1, 8, 2);
  add("v", 2, 2, 2);
  add("w", 2, 2, 2);
  assert_string_equal(cells(rank((RankingRequest){0}), "against_first"), "none worse");
}

// a = 2 is larger than 1, and so no tie. Of two designs with the area of 1, one is within the spread.
static void a_front_counts_the_designs_that_tie_with_it(void **state) {
  (void)state;
  add("w", 1, 2, 8);
  add("w", 2, 5, 5);
  for (int64_t seed = 1; seed <= 2; seed++)
    for (int64_t b = 7; b <= 9; b += 2) sweep_add(&arena, &sweep, (MadePoint){"w", 1, b, seed, (double)b});
  Ranking ranking = rank((RankingRequest){.goals.minimised = {(const char *[]){"time_us", "area_mm2"}, 2, 2}});
  assert_string_equal(cells(ranking, "time_us_spread"), "6");
  assert_contains(prose_join(&arena, ranking.notes, " "), "the front ties with 1 other point.");
}

static void a_chart_has_means_and_spreads(void **state) {
  (void)state;
  add_five_designs();
  Chart chart;
  assert_true(plot_request_chart(tables(), &(PlotRequest){.x = "a", .kind = "bars"}, &chart, &error));
  assert_int_equal(chart.x.count, 4 + 1);
  assert_true(chart.values[2] == 4 && chart.spreads[2].least == 2 && chart.spreads[2].most == 8);
  assert_true(fabs(chart.spreads[4].least - pow(16 * 1 * 2 * 16, 0.25)) < 1e-9); // of the bar of the mean
  assert_true(chart.value_range.most == 64);
  assert_true(plot_request_chart(tables(), &(PlotRequest){.x = "a", .by = "layout_seed"}, &chart, &error));
  assert_true(!chart.spreads && chart.series.count == 2 && *chart_at(&chart, 1, 2) == 8);
}

static const char *report(Phrases (*findings)(const Study *)) {
  Study study;
  if (!study_make(tables(), (Question){0}, &study, &error)) fail_msg("%s", error.message);
  return prose_join(&arena, findings(&study), "\n");
}

static void a_report_calls_a_small_difference_a_tie(void **state) {
  (void)state;
  add("w", 1, 100, 110);
  add("w", 2, 97, 107);
  assert_contains(report(findings_best), "All 2 points tie in time_us. The smallest is " STRESS "a=1");
  assert_contains(report(findings_knees), "is a tie: its values differ by 2.9%");
  add("w", 3, 200, 200);
  assert_contains(report(findings_best), "It ties with 1 other; the smallest is " STRESS "a=1");
  assert_null(strstr(report(findings_knees), "is a tie"));
}

int main(void) {
  const struct CMUnitTest tests[] = {SWEEP_TEST(a_ranking_is_of_means_and_names_ties),
                                     SWEEP_TEST(a_condition_must_hold_with_every_seed_unless_it_names_them),
                                     SWEEP_TEST(a_spread_is_that_of_the_mean_over_workloads),
                                     SWEEP_TEST(a_front_counts_the_designs_that_tie_with_it),
                                     SWEEP_TEST(a_chart_has_means_and_spreads),
                                     SWEEP_TEST(a_report_calls_a_small_difference_a_tie)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
