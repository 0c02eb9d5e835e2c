// A parameter that is no column of /points has the value of the row's arch or kernel. Those stand in two small tables
// of /provenance, whose row numbers are the codes of the columns `arch` and `workload`.
#include "driver/store/results.h"

#include "driver/store/hdf5/inspection.h"
#include "driver/store/hdf5/reader.h"
#include "driver/store/hdf5/texts.h"
#include "driver/store/row_cursor.h"
#include "driver/store/stored_job.h"
#include "sim/io/text.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void results_start_library(void) { hdf_access(); }

bool results_recognise(const char *path) {
  struct stat status;
  hdf_access();
  return !stat(path, &status) && S_ISREG(status.st_mode) && H5Fis_hdf5(path) > 0;
}

bool results_open(Arena *arena, const char *path, Results *results, Error *error) {
  *results = (Results){.arena = arena, .path = path, .handle = H5I_INVALID_HID};
  if (access(path, R_OK)) {
    error_format(error, "%s", strerror(errno));
    if (!access(arena_printf(arena, "%s.journal", path), F_OK))
      error_append(error, "; its run has not finished: see 'warpfarm status', or 'warpfarm export' the rows so far");
    return error_locate(error, path, 0);
  }
  const char *suffix = strrchr(path, '.');
  if (suffix && path_is_folder(path) && (!strcmp(suffix, ".journal") || !strcmp(suffix, ".journal/")))
    return error_at(error, path, 0, "is a journal; give the name of its result, %.*s", (int)(suffix - path), path);
  if (!results_recognise(path)) return error_at(error, path, 0, "is not a warpfarm result file");
  return results_adopt(arena, path, H5Fopen(path, H5F_ACC_RDONLY, hdf_access()), results, error);
}

static bool read_text(const Results *results, const char *name, const char **text, Error *error) {
  *text = texts_read_attribute(results->arena, results->handle, name);
  return *text || hdf_fail_damaged(results->path, name, error);
}

static bool read_format(Results *results, Error *error) {
  const char *path = results->path, *format;
  if (!read_text(results, "format", &format, error)) return false;
  if (strcmp(format, RESULTS_FORMAT) != 0)
    return error_at(error, path, 0, "is an HDF5 file, but not a warpfarm result file");
  if (!read_text(results, "warpfarm_version", &results->warpfarm_version, error)) return false;
  if (!hdf_integer_attribute(results->handle, "format_version", &results->format_version))
    return hdf_fail_damaged(path, "format_version", error);
  if (results->format_version <= RESULTS_FORMAT_VERSION) return true;
  return error_at(error, path, 0, "has format version %lld, from warpfarm %s; this warpfarm reads up to version %d",
                  (long long)results->format_version, results->warpfarm_version, RESULTS_FORMAT_VERSION);
}

static bool read_identity(Results *results, Error *error) {
  hdf_integer_attribute(results->handle, "shard_index", &results->shard_index);
  hdf_integer_attribute(results->handle, "shard_count", &results->shard_count);
  hdf_integer_attribute(results->handle, "job_points", &results->job_points);
  return read_text(results, "model_sha256", &results->model_sha256, error) &&
         read_text(results, "job_sha256", &results->job_sha256, error) &&
         read_text(results, "rows_sha256", &results->rows_sha256, error);
}

// The job may be large, and most commands have no use for it, so it is not kept.
static bool check_job(const Results *results, Error *error) {
  Arena scratch = arena_scratch(results->arena);
  Results view = *results;
  view.arena = &scratch;
  Provenance provenance;
  bool ok = provenance_read(&view, &provenance, error) && stored_job_check_names(&provenance, error);
  arena_free(&scratch);
  return ok;
}

bool results_adopt(Arena *arena, const char *path, int64_t handle, Results *results, Error *error) {
  *results = (Results){.arena = arena, .path = path, .handle = handle};
  if (handle < 0) return error_at(error, path, 0, "the HDF5 file is cut off or damaged");
  return inspection_check_file(handle, path, error) && read_format(results, error) && read_identity(results, error) &&
         check_job(results, error);
}

void results_close(Results *results) {
  hdf_release(results->handle);
  results->handle = H5I_INVALID_HID;
}

bool results_has_parts(const Results *results) { return hdf_has(results->handle, "parts"); }

bool results_require_parts(const Results *results, Error *error) {
  return results_has_parts(results) ||
         error_at(error, results->path, 0, "has no table 'parts'; a job writes it with --parts or 'parts: true'");
}

bool results_stored_table(const Results *results, const char *name, Sheet *sheet, Error *error) {
  if (!strcmp(name, "parts") && !results_require_parts(results, error)) return false;
  return hdf_open_table(results->arena, results->handle, results->path, name, sheet, error);
}

// A CUDA source's macros are taken to change its code, and not its problem. A written kernel's parameters may do
// either.
static bool has_fixed_problems(const Results *results, const Sheet *points, const Table *kernels) {
  return hdf_has(results->handle, "provenance/sources") && kernels->column_count == 1 &&
         !table_find(&points->table, "grid_scale");
}

static bool add_defaults(const Results *results, Sheet *points, Error *error) {
  Table archs, kernels;
  if (!results_read_table(results, "provenance/archs", &archs, error) ||
      !results_read_table(results, "provenance/kernels", &kernels, error))
    return false;
  points->has_fixed_problems = has_fixed_problems(results, points, &kernels);
  return hdf_add_defaults(points, "arch", &archs, ORIGIN_ARCH, error) &&
         hdf_add_defaults(points, "workload", &kernels, ORIGIN_KERNEL, error);
}

bool results_table(const Results *results, const char *name, Sheet *sheet, Error *error) {
  return results_stored_table(results, name, sheet, error) &&
         (strcmp(name, "points") != 0 || add_defaults(results, sheet, error));
}

bool results_read_table(const Results *results, const char *name, Table *table, Error *error) {
  Sheet sheet;
  if (!results_stored_table(results, name, &sheet, error)) return false;
  *table = sheet.table;
  for (size_t i = 0; i < table->column_count; i++)
    table->columns[i] = sheet_block(&sheet, &table->columns[i], 0, table->row_count, results->arena);
  return sheet_check(&sheet, error);
}

const char *results_job(const Results *results, Error *error) {
  const char *job = hdf_read_text(results->arena, results->handle, "provenance/job");
  if (!job) hdf_fail_damaged(results->path, "provenance/job", error);
  return job;
}

static void count_status(Outcomes *outcomes, Value status) {
  if (!value_compare(status, value_of_word("ok")))
    outcomes->ok++;
  else if (!value_compare(status, value_of_word("infeasible")))
    outcomes->infeasible++;
  else
    outcomes->failed++;
}

bool results_count(const Results *results, Outcomes *outcomes, Error *error) {
  Sheet points;
  if (!results_stored_table(results, "points", &points, error)) return false;
  const Column *status = table_find(&points.table, "status");
  if (!status) return hdf_fail_damaged(results->path, "status", error);
  RowCursor cursor = row_cursor_of_column(&points, status);
  bool ok = true;
  *outcomes = (Outcomes){0};
  for (size_t row = 0; row < points.table.row_count && (ok = row_cursor_seek(&cursor, row, error)); row++)
    count_status(outcomes, row_cursor_value(&cursor, 0));
  row_cursor_close(&cursor);
  return ok;
}
