// Three kinds of hash guard a result. Checksums cover each chunk and each text as it is read. `rows_sha256` covers the
// values of /points and /parts, and `job_sha256` the job, the archs, and the hashes and the decoder of each workload. A
// workload's hash in turn covers a kernel's stored text. All are worked out as docs/reference/results.md describes.
#include "driver/store/checksums.h"

#include "driver/store/row_cursor.h"
#include "driver/store/rows/bytes.h"
#include "driver/store/rows/points_share.h"
#include "sim/base/value.h"
#include "sim/io/sha256.h"
#include <endian.h>
#include <string.h>

static void hash_text(Sha256 *hash, const char *text) { sha256_add(hash, text, strlen(text) + 1); }

static void add_value(Bytes *bytes, Value value) {
  uint8_t kind = (uint8_t)value.kind;
  uint64_t bits = htole64((uint64_t)value.integer); // or those of the real
  bytes_add(bytes, &kind, sizeof kind);
  if (value.kind == VALUE_WORD)
    bytes_add_text(bytes, value.word);
  else if (value.kind != VALUE_MISSING)
    bytes_add(bytes, &bits, sizeof bits);
}

static bool hash_table(const Results *results, const char *name, Sha256 *hash, Error *error) {
  Sheet sheet;
  if (!results_stored_table(results, name, &sheet, error)) return false;
  for (size_t i = 0; i < sheet.table.column_count; i++) hash_text(hash, sheet.table.columns[i].name);
  RowCursor cursor = row_cursor_of_sheet(&sheet);
  Bytes bytes = {0};
  bool ok = true;
  for (size_t row = 0; row < row_cursor_count(&cursor) && (ok = row_cursor_seek(&cursor, row, error)); row++) {
    bytes.size = 0;
    for (size_t i = 0; i < cursor.width; i++) add_value(&bytes, row_cursor_value(&cursor, i));
    sha256_add(hash, bytes.data, bytes.size);
  }
  ok = ok && (!bytes.failed || error_memory(error));
  bytes_free(&bytes);
  row_cursor_close(&cursor);
  return ok;
}

static bool hash_rows(const Results *results, Sha256 *hash, Error *error) {
  return hash_table(results, "points", hash, error) &&
         (!results_has_parts(results) || hash_table(results, "parts", hash, error));
}

// A text whose stray bytes are spelled out as \xE9 is no longer the one that was hashed.
static bool check_kernel(const Results *results, StoredWorkload workload, Error *error) {
  Sha256 hash;
  char hex[SHA256_HEX_SIZE];
  if (!workload.text || strstr(workload.text, "\\x")) return true;
  if (!sha256_begin(&hash)) return error_memory(error);
  sha256_add(&hash, workload.text, strlen(workload.text));
  sha256_end(&hash, hex);
  return !strcmp(hex, workload.sha256) ||
         error_at(error, results->path, 0, "the text of the kernel '%s' does not match its sha256", workload.name);
}

static void hash_job(const Provenance *provenance, Sha256 *hash) {
  char buffer[VALUE_TEXT_SIZE];
  hash_text(hash, provenance->job);
  for (size_t i = 0; i < provenance->workload_count; i++) {
    hash_text(hash, provenance->workloads[i].sha256);
    if (provenance->workloads[i].decoder) hash_text(hash, provenance->workloads[i].decoder);
    if (provenance->workloads[i].copies_sha256) hash_text(hash, provenance->workloads[i].copies_sha256);
  }
  const Table *archs = &provenance->archs;
  for (size_t row = 0; row < archs->row_count; row++)
    for (const Column *column = archs->columns; column < archs->columns + archs->column_count; column++)
      if (column->role == ROLE_PARAMETER) hash_text(hash, value_text(column_get(column, row), buffer));
}

// It ends the hash.
static bool match_hash(const Results *results, Sha256 *hash, const char *stored, const char *complaint, Error *error) {
  char hex[SHA256_HEX_SIZE];
  sha256_end(hash, hex);
  return !strcmp(hex, stored) || error_at(error, results->path, 0, "%s, so the file was changed or damaged", complaint);
}

bool checksums_hash_job(const Provenance *provenance, char hex[SHA256_HEX_SIZE], Error *error) {
  Sha256 hash;
  if (!sha256_begin(&hash)) return error_memory(error);
  hash_job(provenance, &hash);
  sha256_end(&hash, hex);
  return true;
}

bool checksums_check_provenance(const Provenance *provenance, Error *error) {
  const Results *results = provenance->results;
  for (size_t i = 0; i < provenance->workload_count; i++)
    if (!check_kernel(results, provenance->workloads[i], error)) return false;
  if (results->shard_count > 1 && points_share_is_cut(provenance->job)) return true;
  Sha256 hash;
  if (!sha256_begin(&hash)) return error_memory(error);
  hash_job(provenance, &hash);
  return match_hash(results, &hash, results->job_sha256, "the job, archs and workloads do not match job_sha256", error);
}

bool checksums_check_job(const Results *results, Error *error) {
  Provenance provenance;
  return provenance_read(results, &provenance, error) && checksums_check_provenance(&provenance, error);
}

bool checksums_match_rows(const Results *results, bool *match, Error *error) {
  Sha256 hash;
  if (!sha256_begin(&hash)) return error_memory(error);
  if (!hash_rows(results, &hash, error)) {
    sha256_end(&hash, NULL);
    return false;
  }
  *match = match_hash(results, &hash, results->rows_sha256, "the rows do not match rows_sha256", error);
  return true;
}

bool checksums_check_rows(const Results *results, Error *error) {
  bool match;
  return checksums_match_rows(results, &match, error) && match;
}
