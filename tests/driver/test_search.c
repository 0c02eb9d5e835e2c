// What a search refuses, and what it works out without simulating.
#include "driver/farm/search/search.h"
#include "driver/job/space/lattice.h"
#include "sim/base/bits.h"
#include "tests/driver/jobs.h"
#include <math.h>

static Search search;

static bool try_search(const char *lines, const char *entry) {
  char text[1024];
  snprintf(text, sizeof text, "workloads: chain\nsearch: %s\n%s", entry, lines);
  return try_job(text, NULL) && search_open(&search, &space, &error);
}

static void bad_goals_are_refused(void **state) {
  (void)state;
  static const char *const CASES[][2] = {
      {"{budget: 9}", "needs a goal under 'min' or 'max'"},
      {"{min: ipc}", "needs a 'budget'"},
      {"{min: ipc, budget: 0}", "budget must be a whole number, at least 1"},
      {"{min: ipc, budget: 2e6}", "at most 1000000 designs"},
      {"{minimum: ipc, budget: 9}", "unknown key 'minimum'"},
      {"{min: time_uss, budget: 9}", "did you mean 'time_us'"},
      {"{min: bottleneck, budget: 9}", "is a word, and not a number"},
      {"{min: time_us ^ 2, budget: 9}", "write a power as pow(x, 2)"},
      {"{min: ipc, max: ipc, budget: 9}", "is a goal twice"},
      {"{min: 3, budget: 9}", "reads no metric or parameter"},
      {"{min: round, budget: 9}", "only numbers the rows"},
      {"{min: ipc < 2, budget: 9}", "put it under 'subject_to'"},
      {"{min: ipc, subject_to: power_w, budget: 9}", "is no condition"},
      {"{min: ipc, subject_to: power_w = 3, budget: 9}", "compare with =="},
  };
  for (size_t i = 0; i < LENGTH(CASES); i++) {
    assert_false(try_search("sweep: {sms: 1..4}", CASES[i][0]));
    assert_contains(error.message, "job.yaml:2: ");
    assert_contains(error.message, CASES[i][1]);
  }
}

static void bad_spaces_are_refused(void **state) {
  (void)state;
  static const char *const CASES[][2] = {
      {"sample: {count: 2}", "takes the place of 'sample'"},
      {"", "nothing to search among"},
      {"sweep: {layout_seed: 1..4}", "would only pick the luckiest"},
      {"sweep: {sms: 1..4}\nwhere: sms > 9", "'where' drops all 4 designs"},
      {"sweep: {round: 1..4}\nderive: {sms: round}", "has its own column 'round'"},
      {"sweep: {sms: 1..4}\npoints: [{workload: chain}]", "its points cannot name one"}};
  for (size_t i = 0; i < LENGTH(CASES); i++) {
    assert_false(try_search(CASES[i][0], "{min: ipc, budget: 9}"));
    assert_contains(error.message, CASES[i][1]);
  }
}

static void parameters_are_worked_out(void **state) {
  (void)state;
  double numbers[TARGET_LIMIT];
  assert_true(try_search("sweep: {sms: [8, 2, 4]}\nwhere: sms < 8",
                         "{min: sms / 8, max: ipc, subject_to: 'sms >= 1 and (sms < 2 or sms > 16)', budget: 2}"));
  const Targets *targets = &search.history.targets;
  assert_int_equal(targets->list.count, 4);
  for (size_t i = 0; i < 4; i++) assert_int_equal(targets->list.items[i].is_simulated, i == 1);
  assert_true(targets_forecast(targets, (uint64_t[]){1}, numbers));
  assert_true(numbers[0] == 0.5 && fabs(numbers[2] + log(4)) < 1e-12 && fabs(numbers[3] - log(2)) < 1e-12);
  assert_true(targets_forecast(targets, (uint64_t[]){0}, numbers));
  assert_true(numbers[3] > 0 && numbers[3] < 1e-9); // 2 < 2 is false, by a hair
  assert_false(targets_forecast(targets, (uint64_t[]){2}, numbers));
}

static void a_large_budget_has_few_rounds(void **state) {
  (void)state;
  int rounds = 0;
  for (uint64_t done = 0; done < 100000; rounds++) done += search_round_size(&(JobSearch){0}, done);
  assert_int_equal(rounds, 36);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bad_goals_are_refused), cmocka_unit_test(bad_spaces_are_refused),
                                     cmocka_unit_test(parameters_are_worked_out),
                                     cmocka_unit_test(a_large_budget_has_few_rounds)};
  return cmocka_run_group_tests(tests, NULL, forget_job);
}
