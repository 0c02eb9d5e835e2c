#include "driver/store/journal/journal.h"
#include "sim/base/bits.h"
#include "tests/support/support.h"
#include <glob.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static Error error;
static const Manifest TEN = {"1", "model", "job", "", .shard = {0, 1, 10}};

static Manifest manifest_of(const char *job, const char *model) {
  return (Manifest){"1", model, job, "", .shard = TEN.shard};
}

// Each row's note is its number.
static void append(Journal *journal, uint64_t first, uint64_t count) {
  Bytes rows = {0};
  for (uint64_t number = first; number < first + count; number++) {
    bytes_add_number(&rows, STATUS_FAILED);
    bytes_add_text(&rows, arena_printf(&arena, "%d", (int)number));
    for (int i = 0; i < 2; i++) bytes_end_section(&rows, bytes_begin_section(&rows));
  }
  assert_true(journal_append(journal, (RowRecord){{first, count}, bytes_cursor(&rows)}, &error));
  assert_true(journal_flush(journal, &error));
  bytes_free(&rows);
}

static Journal begin(const char *folder) {
  Journal journal;
  assert_true(journal_open(&arena, folder, &TEN, &journal, &error));
  assert_true(journal_begin(&journal, 1, &error));
  return journal;
}

static const char *gaps_in(const char *folder) {
  Journal journal;
  Range *gaps;
  const char *text = "";
  if (!journal_open(&arena, folder, &TEN, &journal, &error)) fail_msg("%s", error.message);
  for (size_t i = 0, count = journal_gaps(&journal, journal.rows, &arena, &gaps); i < count; i++)
    text = arena_printf(&arena, "%s[%d,%d)", text, (int)gaps[i].first, (int)(gaps[i].first + gaps[i].count));
  journal_close(&journal);
  return text;
}

static const char *only_file(const char *folder) {
  glob_t found;
  assert_int_equal(glob(arena_printf(&arena, "%s/*.rows", folder), 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  const char *path = arena_printf(&arena, "%s", found.gl_pathv[0]);
  globfree(&found);
  return path;
}

static off_t size_of(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status.st_size;
}

static void flip(const char *path, off_t at) {
  FILE *file = fopen(path, "r+b");
  uint8_t byte;
  assert_int_equal(pread(fileno(file), &byte, 1, at), 1);
  byte ^= 0x10;
  assert_int_equal(pwrite(fileno(file), &byte, 1, at), 1);
  fclose(file);
}

static bool add_note(void *notes, uint64_t number, EncodedRow row, Error *unused) {
  (void)number, (void)unused;
  error_append(notes, "%s", row.note);
  return true;
}

static void runs_add_up_and_a_row_counts_once(void **state) {
  (void)state;
  const char *folder = scratch_path("runs");
  Journal first = begin(folder);
  append(&first, 6, 2);
  append(&first, 1, 3);
  journal_close(&first);
  assert_string_equal(gaps_in(folder), "[0,1)[4,6)[8,10)");
  Journal second = begin(folder);
  append(&second, 7, 3);
  append(&second, 0, 6);
  Error notes = {0};
  assert_true(journal_walk(&second, add_note, &notes, &error));
  assert_string_equal(notes.message, "0123456789");
  journal_close(&second);
}

static void a_cut_or_a_flipped_bit_anywhere_loses_only_what_follows(void **state) {
  (void)state;
  const char *folder = scratch_path("torn");
  Journal journal = begin(folder);
  const char *path = only_file(folder);
  off_t header_end = size_of(path);
  append(&journal, 0, 4);
  off_t first_end = size_of(path);
  append(&journal, 4, 6);
  journal_close(&journal);
  assert_string_equal(gaps_in(folder), "");
  for (off_t at = header_end; at < size_of(path); at++)
    for (int pass = 0; pass < 2; pass++) { // the second flips it back
      flip(path, at);
      assert_string_equal(gaps_in(folder), pass ? "" : at < first_end ? "[0,10)" : "[4,10)");
    }
  for (off_t size = size_of(path); size--;) {
    assert_int_equal(truncate(path, size), 0);
    assert_string_equal(gaps_in(folder), size < first_end ? "[0,10)" : "[4,10)");
  }
}

static void rows_of_another_job_or_model_are_refused(void **state) {
  (void)state;
  const char *folder = scratch_path("foreign");
  Journal journal = begin(folder);
  append(&journal, 0, 1);
  journal_close(&journal);
  Manifest other = manifest_of("other", "model");
  assert_false(journal_open(&arena, folder, &other, &journal, &error));
  assert_contains(error.message, "another job");
  journal_close(&journal);
  other = manifest_of("job", "newer");
  assert_false(journal_open(&arena, folder, &other, &journal, &error));
  assert_contains(error.message, "another version");
  journal_close(&journal);
}

static void removing_spares_other_files(void **state) {
  (void)state;
  const char *folder = scratch_path("shared"), *notes = scratch_file("shared/notes.txt", "mine");
  Journal journal = begin(folder);
  append(&journal, 0, 10);
  journal_close(&journal);
  assert_true(journal_remove(folder, NULL, &error));
  assert_string_equal(gaps_in(folder), "[0,10)");
  assert_int_equal(size_of(notes), 4);
}

static void a_damaged_first_line_costs_only_its_own_file(void **state) {
  (void)state;
  const char *folder = scratch_path("line");
  Journal journal = begin(folder);
  const char *path = only_file(folder);
  off_t header_end = size_of(path);
  append(&journal, 0, 4);
  journal_close(&journal);
  journal = begin(folder);
  append(&journal, 4, 6);
  journal_close(&journal);
  for (off_t at = 0; at < header_end; at++) {
    flip(path, at);
    assert_string_equal(gaps_in(folder), "[0,4)");
    flip(path, at);
  }
}

static void of_two_jobs_that_start_together_the_second_withdraws(void **state) {
  (void)state;
  const char *folder = scratch_path("race");
  Manifest other = manifest_of("other", "model");
  Journal late;
  assert_true(journal_open(&arena, folder, &other, &late, &error));
  Journal early = begin(folder);
  assert_false(journal_begin(&late, 1, &error));
  assert_contains(error.message, "another job");
  append(&early, 0, 10);
  journal_close(&early);
  assert_string_equal(gaps_in(folder), "");
}

static void values_read_back_as_they_were(void **state) {
  (void)state;
  const Value values[] = {value_of_integer(0),          value_of_integer(-1),   value_of_integer(INT64_MAX),
                          value_of_integer(-INT64_MAX), value_of_real(0),       value_of_real(-0.1),
                          value_of_real(INFINITY),      value_of_word("a word")};
  for (const Value *value = values; value < values + LENGTH(values); value++) {
    Bytes bytes = {0};
    row_add_value(&bytes, value->kind, *value);
    row_add_value(&bytes, value->kind, (Value){.kind = VALUE_MISSING});
    ByteCursor cursor = bytes_cursor(&bytes);
    assert_int_equal(value_compare(row_next_value(&cursor, value->kind), *value), 0);
    assert_int_equal(row_next_value(&cursor, value->kind).kind, VALUE_MISSING);
    assert_int_equal(cursor_left(cursor), 0);
    bytes_free(&bytes);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(runs_add_up_and_a_row_counts_once),
                                     cmocka_unit_test(a_cut_or_a_flipped_bit_anywhere_loses_only_what_follows),
                                     cmocka_unit_test(a_damaged_first_line_costs_only_its_own_file),
                                     cmocka_unit_test(rows_of_another_job_or_model_are_refused),
                                     cmocka_unit_test(of_two_jobs_that_start_together_the_second_withdraws),
                                     cmocka_unit_test(removing_spares_other_files),
                                     cmocka_unit_test(values_read_back_as_they_were)};
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(&arena);
  return failures;
}
