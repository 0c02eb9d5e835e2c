// What a result file holds, in the order in which it is written: /points, /parts, /provenance, the root's attributes.
// Nothing here depends on how the rows came to be, and memory holds one block of rows, and each distinct word once.
#include "driver/store/results_write.h"

#include "driver/store/hdf5/word_storage.h"
#include "sim/base/bits.h"
#include "sim/io/unicode.h"
#include <errno.h>
#include <string.h>

typedef struct {
  HdfFile *file;
  const Manifest *manifest;
  bool (*go_on)(void);
  Sha256 hash;        // of the rows
  TableWriter table;  // the one being written
  Words *point_words; // for each column that is no enum, the words that the rows have
  Words *part_words;  // for each column, the words that the rows have
  Schema parts;       // the manifest's, with those words
  uint64_t part_count;
  uint64_t statuses[STATUS_FAILED + 1]; // how many rows have each
} ResultsWriter;

bool results_write_fail(Error *error) {
  int cause = errno;
  error_format(error, "cannot write the result: %s", cause ? strerror(cause) : "an error in the HDF5 library");
  error->disk_is_full = error_means_full_disk(cause);
  return false;
}

static bool add_row(ResultsWriter *writer, const Value *values, Error *error) {
  errno = 0;
  hdf_add_row(&writer->table, values);
  if (!writer->file->ok) return results_write_fail(error);
  return writer->table.written % RESULTS_BLOCK_ROWS || !writer->go_on || writer->go_on() || error_set(error, "stopped");
}

// A kernel's name may be any bytes.
static void next_part(ResultsWriter *writer, EncodedRow *row, Value *values) {
  row_decode(&writer->parts, &row->parts, values);
  for (size_t i = 0; i < writer->parts.column_count; i++) {
    Words *words = writer->parts.columns[i].domain.words;
    if (!words) continue;
    Arena spelling = arena_scratch(writer->file->arena);
    bool is_word = values[i].kind == VALUE_WORD;
    size_t code = words_add(writer->file->arena, words, is_word ? unicode_valid(&spelling, values[i].word) : "");
    if (is_word) values[i].word = words->list.items[code];
    arena_free(&spelling);
  }
}

static bool write_point(void *context, uint64_t number, EncodedRow row, Error *error) {
  (void)number;
  ResultsWriter *writer = context;
  Value values[writer->manifest->points.column_count + writer->parts.column_count];
  for (; writer->parts.column_count && cursor_left(row.parts); writer->part_count++) next_part(writer, &row, values);
  row_decode(&writer->manifest->points, &row.values, values);
  writer->statuses[row.status]++;
  return add_row(writer, values, error);
}

static bool write_parts_of_point(void *context, uint64_t number, EncodedRow row, Error *error) {
  (void)number;
  ResultsWriter *writer = context;
  Value values[writer->parts.column_count];
  while (cursor_left(row.parts)) {
    next_part(writer, &row, values);
    if (!add_row(writer, values, error)) return false;
  }
  return true;
}

static bool write_table(ResultsWriter *writer, const char *name, const Schema *schema, Words *found, uint64_t rows,
                        Journal *journal, RowVisit visit, Error *error) {
  errno = 0;
  writer->table = hdf_begin_table(writer->file, name, schema, found, rows, &writer->hash);
  return writer->file->ok ? journal_walk(journal, visit, writer, error) : results_write_fail(error);
}

typedef struct {
  ResultsWriter *writer;
  VECTOR(size_t) columns; // of words that fit no enum
} WordSearch;

static bool note_words(void *context, uint64_t number, EncodedRow row, Error *error) {
  (void)number, (void)error;
  const WordSearch *search = context;
  const ResultsWriter *writer = search->writer;
  Value values[writer->manifest->points.column_count];
  row_decode(&writer->manifest->points, &row.values, values);
  for (size_t i = 0; i < search->columns.count; i++) {
    size_t column = search->columns.items[i];
    if (values[column].kind == VALUE_WORD)
      words_add(writer->file->arena, &writer->point_words[column], values[column].word);
  }
  return true;
}

// Only a job with very many labels needs this pass over its rows.
static bool find_point_words(ResultsWriter *writer, Journal *journal, Error *error) {
  const Schema *points = &writer->manifest->points;
  WordSearch search = {.writer = writer};
  writer->point_words = arena_alloc(writer->file->arena, points->column_count, sizeof(Words));
  for (size_t i = 0; i < points->column_count; i++)
    if (points->columns[i].kind == VALUE_WORD && !word_storage_fits_enum(&points->columns[i].domain))
      *VECTOR_ADD(writer->file->arena, search.columns, 1) = i;
  return !search.columns.count || journal_walk(journal, note_words, &search, error);
}

// The words of the parts are gathered while the points are written.
static void prepare_parts(ResultsWriter *writer) {
  const Schema *parts = &writer->manifest->parts;
  writer->part_words = arena_alloc(writer->file->arena, parts->column_count, sizeof(Words));
  for (size_t i = 0; i < parts->column_count; i++) {
    Column *column = schema_add(writer->file->arena, &writer->parts, parts->columns[i]);
    column->domain.words = column->kind == VALUE_WORD ? &writer->part_words[i] : NULL;
  }
}

static bool write_rows(ResultsWriter *writer, Journal *journal, Error *error) {
  prepare_parts(writer);
  return find_point_words(writer, journal, error) &&
         write_table(writer, "points", &writer->manifest->points, writer->point_words, journal_count(journal), journal,
                     write_point, error) &&
         (!writer->parts.column_count || write_table(writer, "parts", &writer->parts, writer->part_words,
                                                     writer->part_count, journal, write_parts_of_point, error));
}

static void write_provenance(HdfFile *file, const Manifest *manifest) {
  hdf_add_group(file, "provenance");
  hdf_add_text(file, "provenance/job", manifest->job);
  for (size_t i = 0; i < manifest->provenance.count; i++) {
    const ProvenanceTable *entry = &manifest->provenance.items[i];
    hdf_add_table(file, arena_printf(file->arena, "provenance/%s", entry->name), &entry->table);
  }
}

static void write_attributes(HdfFile *file, const Manifest *manifest, const char *rows_sha256) {
  enum { SHARD_ATTRIBUTES = 3 };
  const HdfAttribute attributes[] = {{"format", value_of_word(RESULTS_FORMAT)},
                                     {"format_version", value_of_integer(RESULTS_FORMAT_VERSION)},
                                     {"warpfarm_version", value_of_word(manifest->warpfarm_version)},
                                     {"model_sha256", value_of_word(manifest->model_sha256)},
                                     {"job_sha256", value_of_word(manifest->job_sha256)},
                                     {"rows_sha256", value_of_word(rows_sha256)},
                                     {"shard_index", value_of_integer((int64_t)manifest->shard.index)},
                                     {"shard_count", value_of_integer((int64_t)manifest->shard.count)},
                                     {"job_points", value_of_integer((int64_t)manifest->shard.job_points)}};
  hdf_add_attributes(file, file->file, attributes,
                     LENGTH(attributes) - (manifest->shard.count == 1 ? SHARD_ATTRIBUTES : 0));
}

bool results_write(HdfFile *file, Journal *journal, bool (*go_on)(void), Outcomes *outcomes, Error *error) {
  const Manifest *manifest = journal->manifest;
  ResultsWriter writer = {.file = file, .manifest = manifest, .go_on = go_on};
  char rows_sha256[SHA256_HEX_SIZE];
  if (!file->ok) return results_write_fail(error);
  if (!sha256_begin(&writer.hash)) return error_memory(error);
  bool ok = write_rows(&writer, journal, error);
  sha256_end(&writer.hash, rows_sha256);
  if (!ok) return false;
  if (outcomes)
    *outcomes = (Outcomes){.ok = writer.statuses[STATUS_OK],
                           .infeasible = writer.statuses[STATUS_INFEASIBLE],
                           .failed = writer.statuses[STATUS_FAILED]};
  write_provenance(file, manifest);
  write_attributes(file, manifest, rows_sha256);
  return file->ok || results_write_fail(error);
}
