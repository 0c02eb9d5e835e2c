// Results here are tables made from CSV text, so every expected error can be worked out by hand.
#include "analysis/compare/agreement.h"
#include "analysis/compare/measurements.h"
#include "analysis/compare/print.h"
#include "tests/analysis/csv_numbers.h"
#include "tests/support/support.h"
#include <math.h>

static Arena arena;
static Error error;
static Comparison comparison;

static CsvFile *read_csv(const char *text) {
  CsvFile *file = arena_alloc(&arena, 1, sizeof *file);
  assert_true(csv_file_read(&arena, scratch_file("table.csv", text), file, &error));
  return file;
}

// A letter for each column: a Label; a parameter that is swept (W), Set, or an Arch's default; a Metric.
static const Sheet *result(const char *roles, const char *text) {
  CsvFile *file = read_csv(text);
  find_numbers(file);
  for (size_t i = 0; roles[i]; i++) {
    Column *column = &file->table.columns[i];
    column->role = roles[i] == 'L' ? ROLE_LABEL : roles[i] == 'M' ? ROLE_METRIC : ROLE_PARAMETER;
    column->origin = roles[i] == 'W' ? ORIGIN_SWEEP : roles[i] == 'A' ? ORIGIN_ARCH : ORIGIN_SET;
  }
  Sheet *sheet = arena_alloc(&arena, 1, sizeof *sheet);
  *sheet = sheet_of_table(&arena, &file->table);
  return sheet;
}

static const Sheet *sweep(void) {
  return result("LLWAAMMM", "point,workload,sms,clock_mhz,max_registers_per_thread,status,cycles,stall_barrier\n"
                            "0,a,1,1000.5,255,ok,110,7\n"
                            "1,a,2,1000.5,255,ok,160,7\n"
                            "2,b,1,1000.5,255,ok,300,7\n"
                            "3,b,2,1000.5,255,infeasible,,\n");
}

static bool compare_to(const Sheet *own, const char *csv, CsvReading reading) {
  comparison = (Comparison){.own_path = "out.h5", .other_path = "measured.csv", .own = own};
  return measurements_compare(&comparison, read_csv(csv), &reading, &error);
}

static CsvReading with_column(const char *from, const char *to) {
  CsvReading reading = {0};
  *VECTOR_ADD(&arena, reading.columns, 1) = (Assignment){from, to};
  return reading;
}

static CsvReading with_setting(const char *name, const char *value) {
  CsvReading reading = {0};
  *VECTOR_ADD(&arena, reading.settings, 1) = (Assignment){name, value};
  return reading;
}

static const char *printed(bool (*print)(const Comparison *, FILE *, Error *)) {
  enum { SIZE = 8192 };
  char *text = arena_alloc(&arena, SIZE, 1);
  FILE *out = fmemopen(text, SIZE, "w");
  assert_true(print(&comparison, out, &error));
  fclose(out);
  return text;
}

static bool print_pairing(const Comparison *compared, FILE *out, Error *unused) {
  (void)unused;
  compare_print_pairing(compared, out);
  return true;
}

static Agreement first_agreement(void) {
  PairedValues values = compare_read(&comparison, comparison.metrics.items[0], 0, comparison.join.pair_count, &arena);
  return agreement_measure(&values);
}

static void errors_are_relative_to_the_measurement(void **state) {
  (void)state;
  assert_true(compare_to(sweep(), "cycles,sms,kernel\n300,1,b\n100,1.0,a\n200,2,a\n50,2,b\n", (CsvReading){0}));
  Agreement agreement = first_agreement();
  assert_int_equal(agreement.count, 3); // errors of 0, +10% and -20%; the infeasible row has none
  assert_float_equal(agreement.mean, 0.1, 1e-6);
  assert_float_equal(agreement.bias, -0.1 / 3, 1e-6);
  assert_float_equal(agreement.worst, -0.2, 1e-6);
  assert_int_equal(agreement.worst_pair, 2);
  assert_float_equal(agreement.correlation, (19000 / sqrtf(19400.0F * 20000)), 1e-6);
  assert_contains(printed(compare_print_errors), "infeasible");
  assert_string_equal(printed(compare_print_csv), "sms,workload,match,metric,value,reference,error\n"
                                                  "1,b,paired,cycles,300,300,0\n"
                                                  "1,a,paired,cycles,110,100,0.1\n"
                                                  "2,a,paired,cycles,160,200,-0.2\n"
                                                  "2,b,paired,cycles,,50,\n");
}

static void a_reference_of_zero_gives_no_error(void **state) {
  (void)state;
  assert_true(compare_to(sweep(), "workload,sms,cycles\na,1,0\na,2,80\n", (CsvReading){0}));
  Agreement agreement = first_agreement();
  assert_int_equal(agreement.count, 1);
  assert_true(agreement.mean == 1 && isnan(agreement.correlation));
  assert_contains(printed(compare_print_errors), "the reference is 0");
}

static void a_parameter_that_was_not_swept_must_match_too(void **state) {
  (void)state;
  assert_true(
      compare_to(sweep(), "kernel,sms,clock_mhz,cycles\na,1,1000.5,1\na,1,2000,1\nc,1,1000.5,1\n", (CsvReading){0}));
  assert_int_equal(comparison.join.pair_count, 1);
  const char *report = printed(print_pairing);
  assert_contains(report, "line 3 (workload=a sms=1 clock_mhz=2000) is unmatched: every row has clock_mhz=1000.5");
  assert_contains(report, "unmatched: no row has workload=c");
  assert_contains(report, "Rows of out.h5 without a partner: 3");
  assert_contains(printed(compare_print_csv), "c,1,1000.5,unmatched,,,,\n");
}

static void an_ambiguous_row_is_not_paired_until_a_setting_decides(void **state) {
  (void)state;
  assert_true(compare_to(sweep(), "kernel,cycles\na,100\n", (CsvReading){0}));
  assert_int_equal(comparison.join.pair_count, 0);
  assert_contains(printed(print_pairing), "ambiguous: 2 rows match, which differ in sms");
  assert_true(compare_to(sweep(), "kernel,cycles\na,100\n", with_setting("sms", "2")));
  assert_true(match_is_paired(&comparison.join.matches[0]));
  assert_int_equal(comparison.join.matches[0].first, 1);
}

static void equal_points_are_not_ambiguous(void **state) {
  (void)state;
  assert_true(
      compare_to(result("LWM", "point,sms,cycles\n0,4,9\n1,4,9\n"), "sms,cycles\n4,10\n4,8\n", (CsvReading){0}));
  assert_int_equal(comparison.join.pair_count, 2);
}

static void a_column_can_be_mapped_or_ignored(void **state) {
  (void)state;
  assert_true(compare_to(sweep(), "kernel,sms,cycles,time\na,1,5,100\n", with_column("time", "cycles")));
  assert_int_equal(comparison.metrics.count, 1);
  assert_string_equal(comparison.metrics.items[0].other->name, "time");
  assert_true(compare_to(sweep(), "kernel,sms,clock_mhz,cycles\na,1,7,100\n", with_column("clock_mhz", "")));
  assert_int_equal(comparison.join.pair_count, 1);
}

static void headings_may_have_capitals_and_blanks(void **state) {
  (void)state;
  assert_true(compare_to(sweep(), "Kernel,SMs,Clock MHz,CYCLES\na,2,1000.5,100\n", (CsvReading){0}));
  assert_int_equal(comparison.keys.count, 3);
  assert_int_equal(comparison.join.pair_count, 1);
}

static void a_word_may_have_any_case_unless_that_tells_rows_apart(void **state) {
  (void)state;
  const Sheet *own = result("LLM", "arch,design,cycles\nv100,big,1\nv100,Big,2\nh100,small,3\n");
  assert_true(compare_to(own, "arch,design,cycles\nV100,Big,2\nH100,Small,3\nv100,BIG,1\n", (CsvReading){0}));
  assert_string_equal(printed(compare_print_csv), "arch,design,match,metric,value,reference,error\n"
                                                  "v100,Big,paired,cycles,2,2,0\n"
                                                  "h100,small,paired,cycles,3,3,0\n"
                                                  "v100,BIG,unmatched,,,,\n");
  assert_contains(printed(print_pairing), "case is ignored in 'arch', so 'V100' is 'v100'");
}

static void the_profilers_homonyms_are_set_aside(void **state) {
  (void)state;
  const char *csv = "kernel,sms,registers_per_thread,stall_barrier,cycles\na,1,16,0.25,100\n";
  assert_true(compare_to(sweep(), csv, (CsvReading){0}));
  assert_int_equal(comparison.join.pair_count, 1);
  assert_int_equal(comparison.metrics.count, 1);
  assert_contains(printed(print_pairing), "'stall_barrier' is taken for a profiler's ratio");
  assert_true(compare_to(sweep(), csv, with_column("stall_barrier", "stall_barrier")));
  assert_int_equal(comparison.metrics.count, 2);
}

static void bad_input_is_named(void **state) {
  (void)state;
  const struct {
    const char *csv;
    const char *message;
    CsvReading reading;
  } cases[] = {
      {"sms,cycles\n1,5\n2,\"1,234\"\n", "measured.csv:3: cycles is '1,234'", {.columns.count = 0}},
      {"sms,cycles\n", "has a header but no rows", {.columns.count = 0}},
      {"sms,time\n1,5\n", "no column is a metric", {.columns.count = 0}},
      {"sms,time\n1,5\n", "did you mean 'cycles'", with_column("time", "cycle")},
      {"sms,time\n1,5\n", "did you mean 'time'", with_column("tim", "cycles")},
      {"sms,cycles\n1,5\n", "sms is given twice", with_setting("sms", "1")},
      {"cycles\n5\n", "sms takes a number", with_setting("sms", "all")},
      {"cycles\n5\n", "status is a metric", with_setting("status", "ok")},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_false(compare_to(sweep(), cases[i].csv, cases[i].reading));
    assert_contains(error.message, cases[i].message);
  }
}

static bool print_changes(const Comparison *compared, FILE *out, Error *fault) {
  return compare_print_changes(compared, false, out, fault);
}

static void two_results_pair_on_what_tells_rows_apart(void **state) {
  (void)state;
  comparison = (Comparison){.own_path = "new", .other_path = "old"};
  comparison.own = result("LLWSMM", "point,workload,sms,ilp,cycles,ipc\n0,a,2,2,50,1\n1,a,4,2,25,1\n2,b,2,,70,1\n");
  compare_with_result(
      &comparison, result("LLWSMM", "point,workload,sms,ilp,cycles,ipc\n0,a,1,1,200,1\n1,a,2,1,100,1\n2,b,2,,70,1\n"));
  assert_string_equal(printed(compare_print_csv), "workload,sms,match,metric,value,reference,error\n"
                                                  "a,1,unmatched,,,,\n"
                                                  "a,2,paired,cycles,50,100,-0.5\n"
                                                  "a,4,extra,,,,\n");
  const char *changes = printed(print_changes);
  assert_contains(changes, "ilp                   1  2    1\n");
  assert_contains(changes, "Metrics that differ (1 of 2)");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_relative_to_the_measurement),
                                     cmocka_unit_test(a_reference_of_zero_gives_no_error),
                                     cmocka_unit_test(a_parameter_that_was_not_swept_must_match_too),
                                     cmocka_unit_test(an_ambiguous_row_is_not_paired_until_a_setting_decides),
                                     cmocka_unit_test(equal_points_are_not_ambiguous),
                                     cmocka_unit_test(a_column_can_be_mapped_or_ignored),
                                     cmocka_unit_test(headings_may_have_capitals_and_blanks),
                                     cmocka_unit_test(a_word_may_have_any_case_unless_that_tells_rows_apart),
                                     cmocka_unit_test(the_profilers_homonyms_are_set_aside),
                                     cmocka_unit_test(bad_input_is_named),
                                     cmocka_unit_test(two_results_pair_on_what_tells_rows_apart)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(&arena);
  return failed;
}
