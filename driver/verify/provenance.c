// The stored job names its workloads and archs as the result's columns do. Such a name may also be that of a built-in
// or of a file, or look like a pattern, so none is looked up in the usual way: each means the row of /provenance
// that has it.
#include "driver/verify/provenance.h"

static bool fail_damaged(const Provenance *provenance, const char *part, Error *error) {
  return error_at(error, provenance->results->path, 0, "the file is damaged: 'provenance/%s' is incomplete", part);
}

static const char *word_at(const Table *table, const char *name, size_t row) {
  const Column *column = table_find(table, name);
  return column && column->kind == VALUE_WORD ? column->cells[row].word : NULL;
}

bool provenance_read(const Results *results, Provenance *provenance, Error *error) {
  Table workloads;
  *provenance = (Provenance){.results = results, .job = results_job(results, error)};
  if (!provenance->job || !results_read_table(results, "provenance/archs", &provenance->archs, error) ||
      !results_read_table(results, "provenance/workloads", &workloads, error))
    return false;
  provenance->workload_count = workloads.row_count;
  provenance->workloads = arena_alloc(results->arena, workloads.row_count, sizeof(StoredWorkload));
  for (size_t row = 0; row < workloads.row_count; row++) {
    StoredWorkload stored = {word_at(&workloads, "workload", row), word_at(&workloads, "sha256", row),
                             word_at(&workloads, "text", row)};
    if (!stored.name || !stored.sha256) return fail_damaged(provenance, "workloads", error);
    provenance->workloads[row] = stored;
  }
  return true;
}

bool provenance_read_arch(const Provenance *provenance, size_t row, Arch *arch, Error *error) {
  const char *name = word_at(&provenance->archs, "arch", row);
  if (!name) return fail_damaged(provenance, "archs", error);
  *arch = (Arch){0};
  snprintf(arch->name, sizeof arch->name, "%s", name);
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    const Column *column = table_find(&provenance->archs, param->name);
    if (!column || !machine_set(&arch->machine, param, column_get(column, row), error))
      return fail_damaged(provenance, "archs", error);
  }
  return true;
}

static bool supply_archs(const Provenance *provenance, Job *job, Supplied *supplied, Error *error) {
  job->archs.count = 0;
  Arch *archs = VECTOR_ADD(job->arena, supplied->archs, provenance->archs.row_count);
  for (size_t row = 0; row < provenance->archs.row_count; row++) {
    if (!provenance_read_arch(provenance, row, &archs[row], error)) return false;
    *VECTOR_ADD(job->arena, job->archs, 1) = (Mention){archs[row].name, {.file = provenance->results->path}};
  }
  return true;
}

static const char *stored_path(Arena *arena, const char *name) {
  return arena_printf(arena, "/provenance/workloads/%s", name ? name : "");
}

static void supply_workloads(const Provenance *provenance, const Workload *const *workloads, Job *job,
                             Supplied *supplied) {
  for (size_t i = 0; i < provenance->workload_count; i++)
    *VECTOR_ADD(job->arena, supplied->workloads, 1) =
        (SuppliedWorkload){stored_path(job->arena, provenance->workloads[i].name), workloads[i]};
  for (size_t i = 0; i < job->workloads.count; i++) {
    JobWorkload *entry = &job->workloads.items[i];
    entry->path.text = stored_path(job->arena, entry->name);
    for (size_t j = 0; j < entry->with.count; j++)
      entry->with.items[j].path.text = stored_path(job->arena, entry->with.items[j].name);
  }
}

bool provenance_rebuild(const Provenance *provenance, const Workload *const *workloads, Job *job, Error *error) {
  Arena *arena = provenance->results->arena;
  Supplied *supplied = arena_alloc(arena, 1, sizeof *supplied);
  *job = (Job){.arena = arena, .supplied = supplied};
  if (!job_read_text(job, arena_printf(arena, "%s/provenance/job", provenance->results->path), provenance->job, error))
    return false;
  supply_workloads(provenance, workloads, job, supplied);
  return supply_archs(provenance, job, supplied, error);
}
