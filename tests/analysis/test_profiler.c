// Profilers' exports against the result of small_result.h. The files of each layout are the fuzz target's seeds.
#include "analysis/compare/kernel_names.h"
#include "analysis/compare/print.h"
#include "analysis/compare/profiler/number.h"
#include "analysis/compare/profiler/order.h"
#include "analysis/compare/profiler/profile.h"
#include "analysis/compare/profiler/unit.h"
#include "sim/base/bits.h"
#include "tests/analysis/small_result.h"
#include "tests/support/support.h"
#include <math.h>

#define NCU_RAW "ID,Kernel Name,sm__cycles_active.max [cycle]\n"

static Arena arena;
static Error error;
static Comparison comparison;
static CsvReading reading; // for the next comparison alone

static bool compare_file(const char *path, const Sheet *parts) {
  comparison = (Comparison){.own_path = "out.h5", .other_path = path, .own = small_points(&arena), .parts = parts};
  bool ok = profile_or_table_compare(&comparison, &reading, &error);
  reading = (CsvReading){0};
  return ok;
}

static bool compare_text(const char *text, const Sheet *parts) {
  return compare_file(scratch_file("profile.csv", text), parts);
}
static void map(const char *from, const char *to) { *VECTOR_ADD(&arena, reading.columns, 1) = (Assignment){from, to}; }
static void set(const char *name, const char *value) {
  *VECTOR_ADD(&arena, reading.settings, 1) = (Assignment){name, value};
}

// "launch:metric simulated measured" for each pair and metric. A summary has the kernel in place of the launch.
static const char *pairs(void) {
  Phrases lines = {0};
  const Column *key = sheet_column(comparison.own, table_find(&comparison.own->table, "launch") ? "launch"
                                                   : comparison.parts                           ? "kernel"
                                                                                                : "workload");
  for (size_t i = 0; i < comparison.metrics.count; i++) {
    PairedValues values = compare_read(&comparison, comparison.metrics.items[i], 0, comparison.join.pair_count, &arena);
    for (size_t pair = 0; pair < values.count; pair++)
      prose_add(&arena, &lines, "%s:%s %g %g", prose_value(&arena, column_get(key, comparison.join.own_rows[pair])),
                values.own.name, column_real(&values.own, pair), column_real(&values.other, pair));
  }
  return prose_join(&arena, lines, ", ");
}

static const char *remarks(void) {
  enum { SIZE = 4096 };
  char *text = arena_alloc(&arena, SIZE, 1);
  FILE *out = fmemopen(text, SIZE, "w");
  compare_print_pairing(&comparison, out);
  fclose(out);
  return text;
}

static void assert_pairs(const char *text, const Sheet *parts, const char *expected) {
  if (!compare_text(text, parts)) fail_msg("%s", error.message);
  assert_string_equal(pairs(), expected);
}

static void assert_refused(const char *text, const Sheet *parts, const char *message) {
  assert_false(compare_text(text, parts));
  assert_contains(error.message, message);
}

static void each_layout_gives_its_values_in_our_units(void **state) {
  (void)state;
  const char *const cases[][3] = {
      {"ncu-details.csv", "1:cycles 1000 1250, 2:cycles 2000 nan, 1:time_us 1 0.8, 2:time_us 2 2.5",
       "in line 5 the GPU ran at 1250 MHz, but clock_mhz is 1000"},
      {"ncu-raw.csv",
       "1:active_cycles 1900 2000, 1:time_us 2 10, 1:achieved_occupancy 0.5 0.625, 1:l1_load_sectors 26 26, "
       "1:dram_read_bytes 2048 4100, 1:dram_gbps_used 1 2.5005",
       "active_cycles is from sm__cycles_active.max"},
      {"ncu-summary.csv", "fill:active_cycles 1800 2000", "over 4 measured and 2 simulated launches"},
      {"ncu-window.csv", "3:active_cycles 2700 3000, 4:active_cycles 3600 4000, 3:time_us 3 2, 4:time_us 4 5",
       "2 of the 2"},
      {"ncu-window-upright.csv", "1:time_us 2 2.5, 1:warp_instructions 344 344", "launch_latency is 0"},
      {"nvprof-metrics.log", "add:cycles 2000 2500, add:ipc 1.5 1.2, add:dram_read_bytes 2048 2048",
       "'active_cycles' is not active_cycles: it is a sum"},
      {"nvprof-metrics-trace.log", "1:warp_instructions 344 344, 1:achieved_occupancy 0.5 0.4", "1 of the 1"},
      {"nvprof-summary.log", "fill:time_us 2 2.5, scale<double, 4>:time_us 4 4", "2 of the 2"},
      {"nvprof-trace.log", "1:time_us 1 1.25, 2:time_us 2 2", "2 of the 2"},
      {"nsys-trace.csv", "1:time_us 1 1.25, 2:time_us 2 2.5, 3:time_us 3 3, 4:time_us 4 5",
       "line 8 (kernel=reduce) is unmatched: no simulated launch has this kernel"},
      {"nsys-summary.csv", "fill:time_us 2 2.5, scale<float, 4>:time_us 2 2.5", "2 of the 2"},
      {"launches.csv", "1:cycles 1000 1250, 4:cycles 4000 5000", "out.h5 has ipc only for whole runs"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    if (!compare_file(arena_printf(&arena, "tests/fuzz/seeds/profile/%s", cases[i][0]), small_parts(&arena)))
      fail_msg("%s", error.message);
    assert_string_equal(pairs(), cases[i][1]);
    assert_contains(remarks(), cases[i][2]);
  }
}

static void numbers_are_read_in_each_locale(void **state) {
  (void)state;
  const char *const same[] = {"5773.25",       "5,773.25", "5.773,25",    "5773,25",     "5 773,25",
                              "5\u202f773,25", "5'773.25", "5.77325E+03", "5,773.25 us", "5773.25 {132}"};
  Number number;
  for (size_t i = 0; i < LENGTH(same); i++)
    assert_true(number_read(same[i], &number) && number.value == 5773.25 && !number.doubtful_mark);
  assert_true(number_read("12,34,567", &number) && number.value == 1234567);
  assert_true(number_read("0,125", &number) && number.value == 0.125 && !number.doubtful_mark);
  assert_true(number_read("N/A", &number) && isnan(number.value));
  const char *const bad[] = {"Low (1)", "127.0.0.1", "1,23.5", "1,234,5", "1e999"};
  for (size_t i = 0; i < LENGTH(bad); i++) assert_false(number_read(bad[i], &number));
}

static void a_doubtful_number_is_settled_by_its_file_or_its_kind_or_refused(void **state) {
  (void)state;
  const char *header = "ID,Kernel Name,gpu__time_duration.sum [%s],sm__other\n0,add,\"2,500\",\"%s\"\n";
  const char *const cases[][3] = {{"us", "0,5", "1:time_us 2 2.5"},
                                  {"us", "0.5", "1:time_us 2 2500"},
                                  {"us", "1,000,000", "1:time_us 2 2500"},
                                  {"ns", "7", "1:time_us 2 2.5"},
                                  {"us", "7", NULL},
                                  {"ns", "0,5", NULL}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const char *text = arena_printf(&arena, header, cases[i][0], cases[i][1]);
    if (cases[i][2])
      assert_pairs(text, small_parts(&arena), cases[i][2]);
    else
      assert_refused(text, small_parts(&arena),
                     ":2: gpu__time_duration.sum is '2,500', which could be a decimal or have its thousands marked");
  }
}

static void units_become_those_of_a_result(void **state) {
  (void)state;
  const struct {
    const char *text;
    Quantity quantity;
    double factor;
  } cases[] = {{"nsecond", QUANTITY_TIME, 1e-3},  {"\u03bcs", QUANTITY_TIME, 1},
               {"msecond", QUANTITY_TIME, 1e3},   {"s", QUANTITY_TIME, 1e6},
               {"Mbyte", QUANTITY_BYTES, 1e6},    {"Tbyte/second", QUANTITY_BANDWIDTH, 1e3},
               {"Ghz", QUANTITY_FREQUENCY, 1e3},  {"cycle/nsecond", QUANTITY_FREQUENCY, 1e3},
               {"inst/cycle", QUANTITY_PLAIN, 1}, {"%", QUANTITY_SHARE, 0.01},
               {"furlong", QUANTITY_UNKNOWN, 1}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    ProfilerUnit unit = unit_read(cases[i].text, 1000);
    assert_true(unit.quantity == cases[i].quantity && fabs(unit.factor / cases[i].factor - 1) < 1e-12);
  }
  assert_true(unit_read("MB", 1024).factor == 1 << 20);
}

static void other_tools_may_have_saved_the_file_again(void **state) {
  (void)state;
  const char *const texts[] = {
      "Start\tDuration\tGrid X\tName\n\tus\t\t\n1\t2.50\t1\tadd\n",
      "START (NS);DURATION (NS);GRDX;NAME\n1;2.500;1;\" void\u00a0add(int) \"\n",
      "Start,Duration,Grid X,Name\n1s,2.5us,1,add(float*, float*, int)\n",
      "ID,Function Name,Demangled Name,Duration [us],Device Name\n0,add,void ad..,2.50,H100\n",
      "ID,0\nFunction Name,add\nDemangled Name,void ad..\ngpu__time_duration.sum [us],2.50\n",
      "no line end\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n,,us\n0,add,2.50\nsum = 3, \"done\n",
  };
  for (size_t i = 0; i < LENGTH(texts); i++) assert_pairs(texts[i], small_parts(&arena), "1:time_us 2 2.5");
  assert_contains(remarks(), "passed over 1 line of other text, from line 4 on");
}

static void a_label_of_two_metrics_is_told_apart_by_its_unit(void **state) {
  (void)state;
  assert_pairs("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,add,Memory Throughput,%,40\n0,add,Memory "
               "Throughput,Gbyte/s,3\n",
               small_parts(&arena), "1:dram_gbps_used 1 3");
}

// Whether the second name is the kernel of the first, when the result also has the third.
static bool is_same_kernel(const char *own, const char *other, const char *sibling) {
  const char *owns[] = {own, sibling};
  kernel_names_unify(&arena, (KernelNames){owns, 2}, (KernelNames){&other, 1});
  return !strcmp(owns[0], other);
}

static void a_kernel_is_known_in_each_spelling(void **state) {
  (void)state;
  const char *own = "_ZN2ns12_GLOBAL__N_15scaleIfLj4ELb1EEEvPKT_",
             *sibling = "_ZN2ns12_GLOBAL__N_15scaleIfLj8ELb1EEEvPKT_";
  const char *const same[] = {own, "scale", "void ns::<unnamed>::scale<float, (unsigned int)4, (bool)1>(const T1 *)",
                              "void unnamed>::scale<float, 4, 1>(const T1 *)",
                              "void ns::_GLOBAL__N__4_a_cu::scale<float, unsigned int=4, bool=1>(float const *) [12]"};
  for (size_t i = 0; i < LENGTH(same); i++) assert_true(is_same_kernel(own, same[i], sibling));
  assert_false(is_same_kernel(own, "void scale<float, 8, 1>(const T1 *)", sibling));
  assert_false(is_same_kernel(own, "void scale<double, 4, 1>(const T1 *)", NULL));
  assert_false(is_same_kernel(own, "scale2", NULL));
  assert_true(is_same_kernel("_Z3addPKf", "add(const float *)", "_Z3addPKd"));
  assert_false(is_same_kernel("_Z3addPKf", "add(const double *)", "_Z3addPKd"));
  assert_true(is_same_kernel("_Z4eachIZ4mainEUliE_EvT_", "void each<main::[lambda(int) (instance 1)]>(T1)", NULL));
  assert_true(
      is_same_kernel("_ZN7cutlass6KernelI?", "void cutlass::Kernel<Gemm<8>>(T1::Params)", NULL)); // not demangled
}

// Kernels are letters, and the simulated launches are numbered from `number` on. It gives each profiled launch's
// number, and a question mark if the order is in doubt.
static const char *ordered(const wchar_t *profiled, const wchar_t *simulated, int64_t number, int64_t first) {
  int64_t numbers[9];
  for (size_t i = 0; i < LENGTH(numbers); i++) numbers[i] = number + (int64_t)i;
  LaunchOrder order = order_launches(&arena, &(LaunchLists){profiled, simulated, numbers, 'Z', first});
  char *text = arena_alloc(&arena, wcslen(profiled) + 2, 1);
  for (size_t i = 0; profiled[i]; i++)
    text[i] = (char)(order.partners[i] == ORDER_NO_PARTNER ? '-' : '0' + numbers[order.partners[i]]);
  text[wcslen(profiled)] = order.is_doubtful ? '?' : '\0';
  return text;
}

static void launches_pair_by_order_when_either_side_has_only_some(void **state) {
  (void)state;
  assert_string_equal(ordered(L"AABA", L"AABA", 1, 0), "1234");
  assert_string_equal(ordered(L"AA", L"AA", 2, 0), "23");          // both chose the same
  assert_string_equal(ordered(L"ABABAB", L"AB", 3, 0), "--34--?"); // the job chose
  assert_string_equal(ordered(L"ABCD", L"C", 1, 0), "--1-");       // a pack of one launch
  assert_string_equal(ordered(L"ACA", L"AAACA", 1, 0), "345");     // the profiler skipped two
  assert_string_equal(ordered(L"BB", L"ABAB", 1, 0), "24");        // the profiler chose a kernel
  assert_string_equal(ordered(L"BB", L"ABABAB", 1, 0), "24?");
  assert_string_equal(ordered(L"AXBXA", L"ABA", 1, 0), "1-2-3"); // a library's kernels were not captured
  assert_string_equal(ordered(L"AB", L"ABABAB", 1, 0), "12?");
  assert_string_equal(ordered(L"AB", L"ABABAB", 1, 5), "56");
  assert_string_equal(ordered(L"AB", L"ABABAB", 1, 2), "--");
}

static void the_user_can_say_where_a_profile_starts(void **state) {
  (void)state;
  assert_pairs(NCU_RAW "0,fill,1000\n", small_parts(&arena), "1:active_cycles 900 1000");
  assert_contains(remarks(), "line 2 is taken for launch 1; --set launch=N");
  set("launch", "3");
  assert_pairs(NCU_RAW "0,fill,1000\n", small_parts(&arena), "3:active_cycles 2700 1000");
}

static void a_whole_run_is_never_silently_taken_for_a_launch(void **state) {
  (void)state;
  assert_pairs("workload,launch,cycles\none,1,1000\none,2,1010\n", NULL, "one:cycles 2000 1000, one:cycles 2000 1010");
  assert_contains(remarks(), "That is wrong if a run has several launches; then run it again with --parts");
  map("n", "launch");
  assert_refused("workload,n,cycles\napp,2,1000\n", NULL, "has only whole runs, and no launches; run it again");
  assert_refused(NCU_RAW "0,fill,1\n1,scale,2\n", NULL, "several kernels, but out.h5 has only whole runs");
  assert_refused(NCU_RAW "0,app,1\n1,app,2\n", NULL, "the kernel has 2 launches");
  assert_refused("ID,Kernel Name,smsp__inst_executed.sum\n0,app,50\n", NULL,
                 "the launch has 50 warp instructions, and the run 100");
  assert_refused(NCU_RAW "0,add,1\n", NULL, "--set workload=NAME");
  set("workload", "one");
  assert_pairs("ID,Kernel Name,smsp__inst_executed.sum\n0,add,344\n1,add,344\n", NULL,
               "one:warp_instructions 344 344, one:warp_instructions 344 344");
  assert_contains(remarks(), "a whole run is taken for one launch of add");
  assert_refused("workload,launch,ipc\napp,2,1\n", small_parts(&arena), "out.h5: has ipc only for whole runs");
  assert_pairs("workload,launch,ipc\napp,2,1\none,1,1\n", small_parts(&arena), "2:ipc nan 1, 1:ipc 1.5 1");
}

static void a_table_of_launches_may_name_workloads_or_kernels(void **state) {
  (void)state;
  assert_pairs("kernel,launch,cycles\napp,3,1\none,1,2\n", small_parts(&arena), "3:cycles 3000 1, 1:cycles 2000 2");
  assert_pairs("kernel,cycles\nadd,1\nfill,2\n", small_parts(&arena), "1:cycles 2000 1");
  assert_contains(remarks(), "2 rows match, which differ in launch");
  assert_refused("launch,cycles\n0,1\n1,2\n", small_parts(&arena), "launches count from 1");
}

static void an_export_with_keys_of_its_own_stays_a_plain_table(void **state) {
  (void)state;
  map("Kernel Name", "workload");
  map("sm__cycles_active.max [cycle]", "cycles");
  assert_pairs(NCU_RAW "0,app,5\n1,app,6\n", NULL, "app:cycles 10000 5, app:cycles 10000 6");
  assert_pairs("ID,Kernel Name,sm__other,workload,cycles\n0,fill,1,app,5\n", NULL, "app:cycles 10000 5");
  assert_pairs("workload,launch,cycles\napp,<<<1;32>>>,5\n", NULL, "app:cycles 10000 5");
}

static void a_plain_table_is_not_taken_for_an_export(void **state) {
  (void)state;
  assert_pairs("kernel,context,active_cycles\none,idle,5\n", NULL, "one:active_cycles 1900 5");
  set("workload", "one");
  assert_pairs("Kernel Name,Device Name,Clock MHz,Cycles\nadd,H100,1000,5\nadd,H100,500,6\n", NULL,
               "one:cycles 2000 5");
}

static void a_count_with_three_decimals_among_semicolons_is_read_with_a_note(void **state) {
  (void)state;
  assert_pairs("workload;cycles\none;812.333\n", NULL, "one:cycles 2000 812.333");
  assert_contains(remarks(), ":2: cycles is '812.333', which could be a decimal or have its thousands marked");
  assert_pairs("launch;cycles\n2;1.250\n", small_parts(&arena), "2:cycles 2000 1.25");
  assert_contains(remarks(), "It is read as a decimal");
}

static void other_reports_in_the_file_are_left_out(void **state) {
  (void)state;
  const char *const texts[] = {
      "Type,Time(%),Calls,Avg,Name\nGPU activities,100,2,2.5us,add\n==1== NVTX result:\n==1==       Range \"warm\"\n"
      "Type,Time(%),Calls,Avg,Name\nRange:,100,1,20us,warm\nGPU activities,100,1,4us,add\n",
      "Total Time (ns),Instances,Name\n2500,1,add\n\nPID,Count,TAvg (ns),API Name,Kernel Name\n7,1,9,cudaLaunch,add\n"};
  for (size_t i = 0; i < LENGTH(texts); i++) assert_pairs(texts[i], small_parts(&arena), "add:time_us 2 2.5");
}

static void ids_with_marked_thousands_keep_their_order(void **state) {
  (void)state;
  assert_pairs(NCU_RAW "999,fill,1\n\"1,000\",fill,2\n", small_parts(&arena),
               "1:active_cycles 900 1, 3:active_cycles 2700 2");
}

static void a_mapped_metric_gets_our_unit(void **state) {
  (void)state;
  map("my__time [ms]", "time_us");
  map("sm__cycles_active.max", "");
  assert_pairs("ID,Kernel Name,my__time [ms],sm__cycles_active.max\n0,add,0.5,7\n", small_parts(&arena),
               "1:time_us 2 500");
  map("sm__cycles_active.mux", "cycles");
  assert_refused(NCU_RAW "0,add,1\n", small_parts(&arena), "did you mean 'sm__cycles_active.max'");
}

static void bad_exports_are_named(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"\"ID\",\"Kernel Name\",\"sm__cycles_active.max\"\n\"0\",\"add\",\"1\"\n\"1\",\"ad",
       ":3: a quote is not closed"},
      {NCU_RAW "0,add,1,900\n", ":2: the row has 4 cells, but the header in line 1 has 3"},
      {NCU_RAW "0,add,many\n", ":2: sm__cycles_active.max is 'many', which is no number"},
      {NCU_RAW "0,add,\"3,000\"\n1,add,\"0,5\"\n", "'3,000', which could be a decimal"},
      {NCU_RAW, "lists no kernel"},
      {"ID,Kernel Name,gpu__time_duration.sum\n0,add,2.5\n",
       "'gpu__time_duration.sum' has no value in a unit of time_us"},
      {"ID,Kernel Name,gpu__time_duration.sum [tick]\n0,add,2.5\n", "the unknown unit 'tick'"},
      {"ID,Kernel Name,sm__cycles_active.avg\n0,add,2.5\n", "includes idle SMs; measure sm__cycles_active.max"},
      {"==PROF== Connected\n  add (1, 1, 1)x(32, 1, 1), Context 1\n    Section: Occupancy\n", "use: ncu --csv"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) assert_refused(cases[i][0], small_parts(&arena), cases[i][1]);
  assert_false(compare_file("app.ncu-rep", NULL));
  assert_contains(error.message, "ncu --import");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_layout_gives_its_values_in_our_units),
      cmocka_unit_test(numbers_are_read_in_each_locale),
      cmocka_unit_test(a_doubtful_number_is_settled_by_its_file_or_its_kind_or_refused),
      cmocka_unit_test(units_become_those_of_a_result),
      cmocka_unit_test(other_tools_may_have_saved_the_file_again),
      cmocka_unit_test(a_label_of_two_metrics_is_told_apart_by_its_unit),
      cmocka_unit_test(a_kernel_is_known_in_each_spelling),
      cmocka_unit_test(launches_pair_by_order_when_either_side_has_only_some),
      cmocka_unit_test(the_user_can_say_where_a_profile_starts),
      cmocka_unit_test(a_whole_run_is_never_silently_taken_for_a_launch),
      cmocka_unit_test(a_table_of_launches_may_name_workloads_or_kernels),
      cmocka_unit_test(an_export_with_keys_of_its_own_stays_a_plain_table),
      cmocka_unit_test(a_plain_table_is_not_taken_for_an_export),
      cmocka_unit_test(a_count_with_three_decimals_among_semicolons_is_read_with_a_note),
      cmocka_unit_test(other_reports_in_the_file_are_left_out),
      cmocka_unit_test(ids_with_marked_thousands_keep_their_order),
      cmocka_unit_test(a_mapped_metric_gets_our_unit),
      cmocka_unit_test(bad_exports_are_named),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(&arena);
  return failed;
}
