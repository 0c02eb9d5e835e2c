// Exports of profilers, as `compare` pairs them with a small result, with and without its parts, and prints the errors.
#include "tests/fuzz/fuzz.h"

#include "analysis/compare/print.h"
#include "analysis/compare/profiler/profile.h"
#include "tests/analysis/small_result.h"

static void compare(const char *path, bool has_parts, bool is_mapped) {
  Arena arena = {0};
  Comparison comparison = {.own_path = "out.h5",
                           .other_path = path,
                           .own = small_points(&arena),
                           .parts = has_parts ? small_parts(&arena) : NULL};
  CsvReading reading = {0};
  if (is_mapped) *VECTOR_ADD(&arena, reading.columns, 1) = (Assignment){"Duration", "time_us"};
  if (!has_parts) *VECTOR_ADD(&arena, reading.settings, 1) = (Assignment){"workload", "one"};
  Error error = {0};
  if (fuzz_verdict(profile_or_table_compare(&comparison, &reading, &error), &error)) {
    FILE *out = fopen("/dev/null", "w");
    assert(out);
    compare_print_pairing(&comparison, out);
    bool is_printed = !comparison.join.pair_count || compare_print_errors(&comparison, out, &error);
    assert(is_printed && comparison.metrics.count);
    fclose(out);
  }
  arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = fuzz_file("profile.csv", data, size);
  compare(path, true, false);
  compare(path, size % 2, size % 3 == 0);
  return 0;
}
