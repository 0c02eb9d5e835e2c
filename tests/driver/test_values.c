#include "driver/job/values.h"
#include "sim/base/bits.h"
#include "tests/support/support.h"

static Arena arena;

static const char *spelled_out(const char *text) {
  Values values = {0};
  Error error;
  char buffer[VALUE_TEXT_SIZE];
  if (!values_parse(&arena, text, &values, &error)) return arena_printf(&arena, "error: %s", error.message);
  const char *all = "";
  for (uint64_t i = 0; i < values.count; i++)
    all = arena_printf(&arena, "%s%s%s", all, i ? " " : "", value_text(values_at(&values, i), buffer));
  return all;
}

static void each_form_gives_its_values(void **state) {
  (void)state;
  const char *const cases[][2] = {{"7", "7"},
                                  {"1..4,8, 16", "1 2 3 4 8 16"},
                                  {"4..18+4", "4 8 12 16"},
                                  {"256..2048x2", "256 512 1024 2048"},
                                  {"3..100x3", "3 9 27 81"},
                                  {" -2 .. 2 + 2 ", "-2 0 2"},
                                  {"5..5", "5"},
                                  {"0.1..0.5+0.1", "0.1 0.2 0.3 0.4 0.5"},
                                  {"0.1..0.3x3", "0.1 0.3"},
                                  {"1..2.25x1.5", "1 1.5 2.25"},
                                  {"1e3..3e+3+1e3", "1000 2000 3000"},
                                  {"lrr,fp32+fp32+sfu", "lrr fp32+fp32+sfu"}};
  for (size_t i = 0; i < LENGTH(cases); i++) assert_string_equal(spelled_out(cases[i][0]), cases[i][1]);
}

static void a_bad_list_says_why(void **state) {
  (void)state;
  const char *const cases[][2] = {{"", "a value is missing"},
                                  {"1,,2", "a value is missing"},
                                  {"8..1", "ends before it starts"},
                                  {"1..8+0", "step must be above 0"},
                                  {"1..8+-1", "step must be above 0"},
                                  {"0..8x2", "must start above 0"},
                                  {"1..8x1", "factor above 1"},
                                  {"1..1e9x1.0001", "more than 10000 values"},
                                  {"1..", "write FIRST..LAST"},
                                  {"0...8", "write FIRST..LAST"},
                                  {"1..8*2", "write FIRST..LAST"},
                                  {"a..z", "write FIRST..LAST"},
                                  {"1..9223372036854775807", "too many digits"},
                                  {"1..1000000000000000000,5", "more than 10^18"}};
  for (size_t i = 0; i < LENGTH(cases); i++) assert_contains(spelled_out(cases[i][0]), cases[i][1]);
}

static void a_long_range_is_not_stored(void **state) {
  (void)state;
  Values values = {0};
  Error error;
  assert_true(values_parse(&arena, "0,1..999999999999999999+2", &values, &error));
  assert_int_equal(values.runs.count, 2);
  assert_int_equal(values.count, 500000000000000001);
  assert_int_equal(values_at(&values, values.count - 1).integer, 999999999999999999);
  assert_string_equal(values_run_text(&arena, &values.runs.items[1], false), "1..999999999999999999+2");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_form_gives_its_values),
                                     cmocka_unit_test(a_bad_list_says_why),
                                     cmocka_unit_test(a_long_range_is_not_stored)};
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(&arena);
  return failures;
}
