// Journals, as `status` and `export` read them: find the records, and write their rows to a result file.
// An input that starts like a journal is one file of it. Checksums would hide all that lies behind them, so any other
// input is a count of rows and then sections, a manifest and records, which get a right header and right frames.
#include "tests/fuzz/fuzz.h"

#include "driver/store/journal/journal_file.h"
#include "driver/store/results_write.h"
#include <endian.h>
#include <string.h>

static void add_frame(Bytes *file, ByteCursor content) {
  Frame frame = {htole64(cursor_left(content)), htole64(bytes_checksum(content))};
  bytes_add(file, &frame, sizeof frame);
  bytes_add(file, content.at, cursor_left(content));
}

static void frame_sections(Arena *arena, ByteCursor input, Bytes *manifest, Bytes *rows) {
  const char *line = arena_printf(arena, JOURNAL_START "2 job model %" PRIu64 " 0", cursor_number(&input));
  ByteCursor checked = {(const uint8_t *)line, (const uint8_t *)strchr(line, 0)};
  line = arena_printf(arena, "%s " JOURNAL_TAG "\n", line, bytes_checksum(checked));
  bytes_add(rows, line, strlen(line));
  add_frame(manifest, cursor_section(&input));
  while (cursor_left(input)) add_frame(rows, cursor_section(&input));
}

static const char *write_folder(Arena *arena, const uint8_t *data, size_t size) {
  Bytes manifest = {0}, rows = {0};
  if (size >= strlen(JOURNAL_START) && !memcmp(data, JOURNAL_START, strlen(JOURNAL_START)))
    bytes_add(&rows, data, size);
  else
    frame_sections(arena, (ByteCursor){data, data + size}, &manifest, &rows);
  fuzz_file("run-0000000000000000.manifest", manifest.data, manifest.size);
  const char *path = fuzz_file("run-0.rows", rows.data, rows.size);
  bytes_free(&manifest);
  bytes_free(&rows);
  return arena_printf(arena, "%.*s", (int)(strrchr(path, '/') - path), path);
}

static bool write_result(Journal *journal, Error *error) {
  HdfFile file;
  shard_rows(journal->manifest->shard);
  if (!hdf_create_temporary(journal->arena, &file, error)) return false;
  bool ok = results_write(&file, journal, NULL, NULL, error);
  file.ok = true; // the disk is not at fault, so it can be closed
  hdf_close(&file);
  return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Journal journal;
  Error error = {0};
  fuzz_verdict(journal_inspect(&arena, write_folder(&arena, data, size), &journal, &error) &&
                   write_result(&journal, &error),
               &error);
  journal_close(&journal);
  arena_free(&arena);
  return 0;
}
