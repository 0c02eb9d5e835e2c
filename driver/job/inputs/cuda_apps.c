#include "driver/job/inputs/cuda_apps.h"

#include "driver/job/inputs/steps.h"
#include "driver/job/inputs/warnings.h"
#include <ctype.h>
#include <string.h>

bool cuda_apps_check(const Job *job, const Listing *listing, Error *error) {
  bool has_any = false;
  for (const ListedWorkload *workload = listing->items; workload < listing->items + listing->count; workload++)
    for (const ListedApp *app = workload->apps.items; app < workload->apps.items + workload->apps.count; app++) {
      has_any |= inputs_is_cuda(job, app);
      if (app->cuda.is_given && !inputs_is_cuda(job, app))
        return error_in(error, app->place, "defines, args, flags and sm are for a .cu file, and '%s' is none",
                        app->path);
    }
  return has_any || !job->defines.list.count || error_set(error, "-D is for a .cu file; other workloads take --set");
}

// With a word among the values, all must be words. A fraction makes all numbers reals.
static ValueKind widen(ValueKind kind, Value value) {
  if (value.kind == VALUE_MISSING || kind == VALUE_WORD) return kind;
  if (value.kind == VALUE_WORD) return VALUE_WORD;
  return kind == VALUE_REAL || !value_make_integer(&value) ? VALUE_REAL : VALUE_INTEGER;
}

// A macro has the kind of the values that the job gives it. A formula gives integers. Without either, as in `sim`, it
// takes any text.
static ValueKind kind_of_define(const Job *job, const char *name) {
  const Setting *setting = job_find_setting(job, name);
  const Column *cells = table_find(&job->points.table, name);
  ValueKind kind = setting && setting->formula ? VALUE_INTEGER : VALUE_MISSING;
  for (size_t i = 0; setting && i < setting->values.runs.count; i++) {
    const ValueRun *run = &setting->values.runs.items[i];
    kind = widen(widen(kind, values_at(&setting->values, run->before)),
                 values_at(&setting->values, run->before + (run->count > 1)));
  }
  for (size_t row = 0; cells && row < job->points.table.row_count; row++)
    if (cells->cells[row].word) kind = widen(kind, value_from_text(cells->cells[row].word));
  return kind == VALUE_MISSING ? VALUE_WORD : kind;
}

static bool is_macro_name(const char *name) {
  for (const char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at) && *at != '_') return false;
  return *name && !isdigit((unsigned char)*name);
}

static Texts list_macros(const Job *job, const ListedApp *app) {
  Words names = {0};
  for (size_t i = 0; i < app->cuda.defines.count; i++) words_add(job->arena, &names, app->cuda.defines.items[i]);
  for (size_t i = 0; i < job->defines.list.count; i++) words_add(job->arena, &names, job->defines.list.items[i]);
  return (Texts){names.list.items, names.list.count};
}

static bool add_params(const Job *job, Texts names, Workload *workload, Error *error) {
  KernelParam *params = arena_alloc(job->arena, names.count, sizeof *params);
  workload->params = params;
  workload->param_count = names.count;
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (!is_macro_name(name))
      return error_set(error,
                       "'%.100s' is no name of a macro; 'defines' lists names, and 'set' or 'sweep' gives their values",
                       name);
    ValueKind kind = kind_of_define(job, name);
    params[i] = (KernelParam){.name = name,
                              .description = "a macro of the CUDA source",
                              .fallback = kind == VALUE_WORD ? value_of_word("") : (Value){.kind = kind},
                              .is_macro = true};
  }
  return true;
}

static bool read_source(const Job *job, Inputs *inputs, CudaSource *source, Error *error) {
  const Workload *stored = inputs_supplied_workload(job, source->path);
  if (!inputs->cache.folder && !cache_find(job->arena, &inputs->cache, error)) return false;
  if (stored) return snprintf(source->sha256, sizeof source->sha256, "%s", stored->sha256), true;
  if (!inputs->compiler && !(inputs->compiler = cuda_source_find_compiler(job->arena, error))) return false;
  source->compiler = inputs->compiler;
  if (!cuda_source_read(job->arena, &inputs->cache, source, &inputs->warnings, error)) return false;
  for (size_t i = cuda_source_builtin(source->path) ? 1 : 0; i < source->files.count; i++)
    words_add(job->arena, &inputs->paths, source->files.items[i].path);
  return true;
}

const Workload *cuda_apps_open(const Job *job, Inputs *inputs, ListedApp *app, Error *error) {
  Workload *workload = arena_alloc(job->arena, 1, sizeof *workload);
  CudaSource *source = arena_alloc(job->arena, 1, sizeof *source);
  const char *folder = app->place.folder;
  *source = (CudaSource){.path = app->path,
                         .folder = folder && !*folder ? "/" : folder,
                         .macros = list_macros(job, app),
                         .flags = app->cuda.flags,
                         .arguments = app->cuda.arguments,
                         .sm = app->cuda.sm};
  if (!add_params(job, source->macros, workload, error) || !read_source(job, inputs, source, error))
    return (void)error_from_line(error, app->place), NULL;
  workload->description = "";
  workload->is_cuda_source = true;
  memcpy(workload->sha256, source->sha256, sizeof workload->sha256);
  warnings_add_workload(job->arena, &inputs->warnings, app->name, workload);
  app->source = source;
  inputs->has_cuda = true;
  return workload;
}
