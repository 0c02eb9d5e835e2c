// The rows of `points` may be millions, and are not parsed here. Only a job that is rebuilt looks up the names in
// them, and it too takes none that the result does not hold.
#include "driver/store/stored_job.h"

#include "driver/capture/source/cuda_source.h"
#include "driver/store/rows/points_share.h"
#include <jansson.h>

typedef struct {
  Arena *arena;
  Words words;
} Names;

// A name that is new is added, which does no harm, as the first such name ends the check.
static bool holds(Names *names, const char *name) { return name && !words_add_new(names->arena, &names->words, name); }

static bool names_stored_workload(const json_t *entry, Names *names) {
  const char *path = json_string_value(json_object_get(entry, "path"));
  if (!path || !(workload_is_builtin(path) || cuda_source_builtin(path) || holds(names, path))) return false;
  const json_t *partners = json_object_get(entry, "with");
  for (size_t i = 0; i < json_array_size(partners); i++)
    if (!names_stored_workload(json_array_get(partners, i), names)) return false;
  return !partners || json_is_array(partners);
}

static bool has_stored_workloads(const Provenance *provenance, const json_t *workloads) {
  Names names = {.arena = provenance->results->arena};
  for (size_t i = 0; i < provenance->workload_count; i++)
    words_add(names.arena, &names.words, provenance->workloads[i].name);
  for (size_t i = 0; i < json_array_size(workloads); i++)
    if (!names_stored_workload(json_array_get(workloads, i), &names)) return false;
  return json_is_array(workloads);
}

static bool has_stored_archs(const Provenance *provenance, const json_t *archs) {
  Names names = {.arena = provenance->results->arena};
  for (size_t row = 0; row < provenance->archs.row_count; row++) {
    const char *name = table_word(&provenance->archs, "arch", row);
    if (name) words_add(names.arena, &names.words, name);
  }
  for (size_t i = 0; i < json_array_size(archs); i++)
    if (!holds(&names, json_string_value(json_array_get(archs, i)))) return false;
  return json_is_array(archs);
}

// The key that names something outside the result, or NULL.
static const char *find_foreign_key(const Provenance *provenance, const json_t *job) {
  const json_t *points = json_object_get(job, "points");
  if (points && !json_is_array(points)) return "points";
  if (!has_stored_workloads(provenance, json_object_get(job, "workloads"))) return "workloads";
  return has_stored_archs(provenance, json_object_get(job, "arch")) ? NULL : "arch";
}

bool stored_job_check_names(const Provenance *provenance, Error *error) {
  const Results *results = provenance->results;
  json_error_t fault;
  json_t *job = json_loads(points_share_remove(results->arena, provenance->job), JSON_REJECT_DUPLICATES, &fault);
  if (!job && json_error_code(&fault) == json_error_out_of_memory) return error_memory(error);
  if (!job) return error_at(error, results->path, 0, "the file is damaged: its job is not JSON");
  const char *key = find_foreign_key(provenance, job);
  json_decref(job);
  return !key ||
         error_at(error, results->path, 0,
                  "a result must be self-contained, but '%s' in its job names something that it does not hold", key);
}
