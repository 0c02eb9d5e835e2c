// The stored job names its workloads and archs as the result's columns do. Such a name may also be that of a built-in
// or of a file, or look like a pattern, so none is looked up in the usual way: each means the row of /provenance
// that has it.
#include "driver/store/provenance.h"

#include "driver/store/rows/points_share.h"

static bool fail_damaged(const Provenance *provenance, const char *part, Error *error) {
  return error_at(error, provenance->results->path, 0, "the file is damaged: 'provenance/%s' is incomplete", part);
}

void provenance_take_workloads(Arena *arena, const Table *workloads, Provenance *provenance) {
  provenance->workload_count = workloads->row_count;
  provenance->workloads = arena_alloc(arena, workloads->row_count, sizeof(StoredWorkload));
  for (size_t row = 0; row < workloads->row_count; row++) {
    const char *sha256 = table_word(workloads, "sha256", row);
    provenance->workloads[row] = (StoredWorkload){.name = table_word(workloads, "workload", row),
                                                  .sha256 = sha256 ? sha256 : "",
                                                  .decoder = table_word(workloads, "decoder", row),
                                                  .copies_sha256 = table_word(workloads, "copies_sha256", row),
                                                  .text = table_word(workloads, "text", row)};
  }
}

bool provenance_read(const Results *results, Provenance *provenance, Error *error) {
  Table workloads;
  *provenance = (Provenance){.results = results, .job = results_job(results, error)};
  if (!provenance->job || !results_read_table(results, "provenance/archs", &provenance->archs, error) ||
      !results_read_table(results, "provenance/workloads", &workloads, error))
    return false;
  provenance_take_workloads(results->arena, &workloads, provenance);
  for (size_t row = 0; row < workloads.row_count; row++) {
    const StoredWorkload *stored = &provenance->workloads[row];
    bool may_lack_hash = results->shard_count > 1 && !stored->text;
    if (!stored->name || (!*stored->sha256 && !may_lack_hash)) return fail_damaged(provenance, "workloads", error);
  }
  return true;
}

bool provenance_read_arch(const Provenance *provenance, size_t row, Arch *arch, Error *error) {
  const char *name = table_word(&provenance->archs, "arch", row);
  if (!name) return fail_damaged(provenance, "archs", error);
  *arch = (Arch){.machine = machine_defaults()};
  snprintf(arch->name, sizeof arch->name, "%s", name);
  const char *title = table_word(&provenance->archs, "title", row);
  const Column *generations = table_find(&provenance->archs, "sm");
  snprintf(arch->title, sizeof arch->title, "%s", title ? title : "");
  if (generations && generations->kind == VALUE_INTEGER) arch->sm = (uint32_t)column_get(generations, row).integer;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    const Column *column = table_find(&provenance->archs, param->name);
    if (column && !machine_set(&arch->machine, param, column_get(column, row), error))
      return fail_damaged(provenance, "archs", error);
  }
  if (!table_find(&provenance->archs, "reference_l2_clock_mhz")) // release 0.2 had none
    arch->machine.reference_l2_clock_mhz = arch->machine.l2_clock_mhz;
  return true;
}

static bool supply_archs(Provenance *provenance, Job *job, Error *error) {
  job->archs.count = 0;
  Arch *archs = VECTOR_ADD(job->arena, provenance->supplied.archs, provenance->archs.row_count);
  for (size_t row = 0; row < provenance->archs.row_count; row++) {
    if (!provenance_read_arch(provenance, row, &archs[row], error)) return false;
    *VECTOR_ADD(job->arena, job->archs, 1) = (Mention){archs[row].name, {.file = provenance->results->path}};
  }
  return true;
}

static bool supply_workload(Provenance *provenance, JobWorkload *entry, Error *error) {
  Arena *arena = provenance->results->arena;
  size_t row = provenance->supplied.workloads.count;
  if (row == provenance->workload_count) return fail_damaged(provenance, "workloads", error);
  provenance->workloads[row].launches = &entry->launches;
  provenance->workloads[row].is_cuda_source = entry->cuda.is_given;
  entry->path.text = arena_printf(arena, "/provenance/workloads/%s", provenance->workloads[row].name);
  *VECTOR_ADD(arena, provenance->supplied.workloads, 1) = (SuppliedWorkload){.path = entry->path.text};
  return true;
}

// The table has the job's workloads, and then all that run with one.
static bool supply_workloads(Provenance *provenance, Job *job, Error *error) {
  for (size_t i = 0; i < job->workloads.count; i++)
    if (!supply_workload(provenance, &job->workloads.items[i], error)) return false;
  for (size_t i = 0; i < job->workloads.count; i++)
    for (size_t j = 0; j < job->workloads.items[i].with.count; j++)
      if (!supply_workload(provenance, &job->workloads.items[i].with.items[j], error)) return false;
  return provenance->supplied.workloads.count == provenance->workload_count || fail_damaged(provenance, "job", error);
}

bool provenance_rebuild(Provenance *provenance, Job *job, Error *error) {
  const Results *results = provenance->results;
  *job = (Job){.arena = results->arena, .supplied = &provenance->supplied};
  const char *text = provenance->job;
  if (points_share_is_cut(text)) text = points_share_remove(job->arena, text);
  return job_read_text(job, arena_printf(job->arena, "%s/provenance/job", results->path), text, error) &&
         supply_workloads(provenance, job, error) && supply_archs(provenance, job, error);
}
