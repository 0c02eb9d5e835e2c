// Turns the job's names and patterns into open workloads and loaded archs.
// A column `workload` or `arch` in `points` replaces the job's list. A cell there may use a name from that list, and
// an empty cell means the list's only entry.
#include "driver/job/inputs.h"

#include "driver/naming.h"
#include "driver/warnings.h"
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_paths(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static bool located(Error *error, Place place) { return place.line ? error_from(error, place) : false; }

// A name that is neither built in nor there stays as typed, so that the error can suggest a built-in.
static const char *workload_path(const Job *job, Mention path) {
  if (workload_is_builtin(path.text)) return path.text;
  const char *full = job_path(job, path);
  return !strpbrk(path.text, "/.") && access(full, F_OK) && access(path.text, F_OK) ? path.text : full;
}

// Only what the user typed is a pattern: the job's own folder may have brackets in its name.
static const char *pattern_of(const Job *job, Mention path) {
  if (!path.place.folder) return path.text;
  char *folder = arena_alloc(job->arena, 2 * strlen(path.place.folder) + 1, 1), *end = folder;
  for (const char *letter = path.place.folder; *letter; *end++ = *letter++)
    if (strchr("*?[\\", *letter)) *end++ = '\\';
  path.place.folder = folder;
  return job_path(job, path);
}

static bool list_entry(const Job *job, const JobWorkload *entry, Inputs *inputs, Error *error) {
  Application application = {entry->name, workload_path(job, entry->path), entry->path.place, entry->launches, NULL};
  if (!strpbrk(entry->path.text, "*?[") || !access(application.path, F_OK)) {
    *VECTOR_ADD(job->arena, inputs->workloads, 1) = application;
    return true;
  }
  glob_t found;
  bool matched = !glob(pattern_of(job, entry->path), GLOB_NOSORT, NULL, &found);
  if (matched) qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), compare_paths);
  for (size_t i = 0; matched && i < found.gl_pathc; i++) {
    const char *path = found.gl_pathv[i];
    application.path = arena_printf(job->arena, workload_is_builtin(path) ? "./%s" : "%s", path);
    *VECTOR_ADD(job->arena, inputs->workloads, 1) = application;
  }
  globfree(&found);
  return matched || error_in(error, entry->path.place, "nothing matches '%s'", job_path(job, entry->path));
}

static void name_workloads(Arena *arena, Application *applications, size_t count) {
  const char **paths = arena_alloc(arena, count, sizeof(char *)), **names = arena_alloc(arena, count, sizeof(char *));
  size_t unnamed = 0;
  for (size_t i = 0; i < count; i++)
    if (!applications[i].name) paths[unnamed++] = applications[i].path;
  naming_workloads(arena, paths, unnamed, names);
  for (size_t i = 0; i < count; i++)
    if (!applications[i].name) applications[i].name = *names++;
}

static Mention cell_at(const Job *job, const Column *column, size_t row) {
  return (Mention){column->cells[row].word, {job->points_place.file, job->points.lines[row], job->points_place.folder}};
}

static bool fail_empty(Mention cell, const char *column, size_t listed, Error *error) {
  return error_in(error, cell.place, "the cell '%s' is empty, and the job has %zu of them to choose from", column,
                  listed);
}

static Application application_of(const Job *job, Mention cell, const Application *listed, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!strcmp(listed[i].name, cell.text)) return listed[i];
  return (Application){.path = workload_path(job, cell), .place = cell.place};
}

static bool same_application(const Application *a, const Application *b) {
  return a->name == b->name && !strcmp(a->path, b->path);
}

static bool check_room(size_t bytes, const char *what, Place place, Error *error) {
  return bytes <= NAMES_BYTE_LIMIT ||
         error_in(error, place, "too many %s: their names may take %d bytes in all", what, NAMES_BYTE_LIMIT);
}

static bool list_rows(const Job *job, const Column *column, Inputs *inputs, Error *error) {
  const Application *listed = inputs->workloads.items;
  size_t listed_count = inputs->workloads.count;
  inputs->workloads = (__typeof__(inputs->workloads)){0};
  inputs->row_workloads = arena_alloc(job->arena, job->points.table.row_count, sizeof(uint32_t));
  for (size_t row = 0; row < job->points.table.row_count; row++) {
    Mention cell = cell_at(job, column, row);
    if (!cell.text && listed_count != 1) return fail_empty(cell, "workload", listed_count, error);
    Application application = cell.text ? application_of(job, cell, listed, listed_count) : *listed;
    uint32_t index = 0;
    while (index < inputs->workloads.count && !same_application(&inputs->workloads.items[index], &application)) index++;
    if (index == inputs->workloads.count) *VECTOR_ADD(job->arena, inputs->workloads, 1) = application;
    if (!check_room(index * NAME_EXTRA_BYTES, "workloads", cell.place, error)) return false;
    inputs->row_workloads[row] = index;
  }
  name_workloads(job->arena, inputs->workloads.items, inputs->workloads.count);
  return true;
}

static bool check_names(const Job *job, const Inputs *inputs, Error *error) {
  Words names = {0};
  size_t bytes = 0;
  for (size_t i = 0; i < inputs->workloads.count; i++) {
    const Application *application = &inputs->workloads.items[i];
    if (!words_add_new(job->arena, &names, application->name))
      return error_in(error, application->place,
                      "two workloads are called '%s'; in a job, tell them apart with {path: ..., name: ...}",
                      application->name);
    bytes += strlen(application->name) + NAME_EXTRA_BYTES;
    if (!check_room(bytes, "workloads", application->place, error)) return false;
  }
  return true;
}

static bool check_launches(const Values *launches, size_t count, Error *error) {
  int64_t previous = 0;
  for (uint64_t i = 0; i < launches->count; i++) {
    Value launch = values_at(launches, i);
    char text[VALUE_TEXT_SIZE];
    if (launch.kind != VALUE_INTEGER || launch.integer < 1 || (uint64_t)launch.integer > count)
      return error_set(error, "there is no launch %s: the workload has launches 1..%zu", value_text(launch, text),
                       count);
    if (launch.integer <= previous) return error_set(error, "launches must be listed in rising order, each once");
    previous = launch.integer;
  }
  return true;
}

bool inputs_build(const Application *application, const Value *values, Arena *arena, Program *program, Error *error) {
  const Values *launches = &application->launches;
  if (!workload_build(application->workload, values, arena, program, error)) return false;
  if (!launches->count) return true;
  if (!check_launches(launches, program->count, error)) return false;
  Kernel *chosen = arena_alloc(arena, launches->count, sizeof *chosen);
  if (!chosen) return error_memory(error);
  for (uint64_t i = 0; i < launches->count; i++) chosen[i] = program->launches[values_at(launches, i).integer - 1];
  *program = (Program){.launches = chosen, .count = launches->count};
  return true;
}

static const Workload *supplied_workload(const Job *job, const char *path) {
  for (size_t i = 0; job->supplied && i < job->supplied->workloads.count; i++)
    if (!strcmp(job->supplied->workloads.items[i].path, path)) return job->supplied->workloads.items[i].workload;
  return NULL;
}

static bool open_workload(const Job *job, Inputs *inputs, Application *application, Error *error) {
  application->workload = supplied_workload(job, application->path);
  for (const Application *earlier = inputs->workloads.items; earlier < application; earlier++)
    if (!strcmp(earlier->path, application->path)) application->workload = earlier->workload;
  if (!application->workload) {
    Workload *workload = *VECTOR_ADD(job->arena, inputs->opened, 1) = arena_alloc(job->arena, 1, sizeof *workload);
    application->workload = workload;
    if (!workload_open(workload, application->path, error)) return located(error, application->place);
    if (!workload_is_builtin(application->path)) words_add(job->arena, &inputs->paths, application->path);
    warnings_add_workload(job->arena, &inputs->warnings, application->name, workload);
  }
  Program program;
  return !application->launches.count || inputs_build(application, NULL, job->arena, &program, error) ||
         located(error, application->place);
}

static bool load_workloads(const Job *job, Inputs *inputs, Error *error) {
  for (size_t i = 0; i < job->workloads.count; i++)
    if (!list_entry(job, &job->workloads.items[i], inputs, error)) return false;
  name_workloads(job->arena, inputs->workloads.items, inputs->workloads.count);
  const Column *column = table_find(&job->points.table, "workload");
  if (column && !list_rows(job, column, inputs, error)) return false;
  if (!inputs->workloads.count)
    return error_set(error, "there is no workload to run; name one with --workload, or under 'workloads' in a job");
  if (!check_names(job, inputs, error)) return false;
  for (size_t i = 0; i < inputs->workloads.count; i++)
    if (!open_workload(job, inputs, &inputs->workloads.items[i], error)) return false;
  return true;
}

static bool find_arch(const Job *job, Mention name, Arch *arch, Error *error) {
  if (!job->supplied) return arch_load(name.text, name.place.folder, arch, error);
  for (size_t i = 0; i < job->supplied->archs.count; i++) {
    *arch = job->supplied->archs.items[i];
    if (!strcmp(arch->name, name.text)) return true;
  }
  return error_set(error, "the arch '%s' is not stored with the job", name.text);
}

static bool add_arch(const Job *job, Mention name, Inputs *inputs, uint32_t *index, Error *error) {
  Arch arch;
  size_t bytes = 0;
  if (!find_arch(job, name, &arch, error)) return located(error, name.place);
  if (strpbrk(name.text, "./")) words_add(job->arena, &inputs->paths, job_path(job, name));
  for (*index = 0; *index < inputs->archs.count; ++*index) {
    const Arch *earlier = &inputs->archs.items[*index];
    bytes += strlen(earlier->name) + NAME_EXTRA_BYTES;
    if (strcmp(earlier->name, arch.name) != 0) continue;
    for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
      if (value_compare(machine_get(&earlier->machine, param), machine_get(&arch.machine, param)))
        return error_in(error, name.place, "two different archs are called '%s'; rename a file", arch.name);
    return true;
  }
  *VECTOR_ADD(job->arena, inputs->archs, 1) = arch;
  return check_room(bytes + strlen(arch.name) + NAME_EXTRA_BYTES, "archs", name.place, error);
}

static bool load_archs(const Job *job, Inputs *inputs, Error *error) {
  const Mention fallback = {ARCH_DEFAULT, {.file = "--arch"}},
                *listed = job->archs.count ? job->archs.items : &fallback;
  size_t listed_count = job->archs.count ? job->archs.count : 1;
  const Column *column = table_find(&job->points.table, "arch");
  uint32_t index;
  for (size_t i = 0; !column && i < listed_count; i++)
    if (!add_arch(job, listed[i], inputs, &index, error)) return false;
  if (!column) return true;
  Words seen = {0};
  uint32_t *by_text = arena_alloc(job->arena, job->points.table.row_count, sizeof *by_text);
  inputs->row_archs = arena_alloc(job->arena, job->points.table.row_count, sizeof(uint32_t));
  for (size_t row = 0; row < job->points.table.row_count; row++) {
    Mention cell = cell_at(job, column, row);
    if (!cell.text && listed_count != 1) return fail_empty(cell, "arch", listed_count, error);
    size_t known = seen.list.count, number = words_add(job->arena, &seen, cell.text ? cell.text : "");
    if (number == known && !add_arch(job, cell.text ? cell : *listed, inputs, &by_text[number], error)) return false;
    inputs->row_archs[row] = by_text[number];
  }
  return true;
}

static void warn_if_replaced(const Job *job, const char *name, Inputs *inputs) {
  if (job_is_flagged(job, name) && table_find(&job->points.table, name))
    words_add(
        job->arena, &inputs->warnings,
        arena_printf(job->arena, "the points have a column '%s', so --%s only fills its empty cells", name, name));
}

// It is a valid design, but more often a spreadsheet's leftover.
static void warn_of_empty_row(const Job *job, Inputs *inputs) {
  const Table *table = &job->points.table;
  for (size_t row = 0; table->column_count > 1 && row < table->row_count; row++) {
    size_t empty = 0;
    while (empty < table->column_count && !table->columns[empty].cells[row].word) empty++;
    if (empty < table->column_count) continue;
    words_add(job->arena, &inputs->warnings,
              arena_printf(job->arena, "%s:%zu: all cells of this row are empty, so it runs the defaults",
                           job->points_place.file, job->points.lines[row]));
    return;
  }
}

// Archs come first, since a typo in one should not wait for a large trace.
bool inputs_load(const Job *job, Inputs *inputs, Error *error) {
  if (job->path) words_add(job->arena, &inputs->paths, job->path);
  if (job->points_place.file) words_add(job->arena, &inputs->paths, job->points_place.file);
  warn_of_empty_row(job, inputs);
  warn_if_replaced(job, "arch", inputs);
  warn_if_replaced(job, "workload", inputs);
  return load_archs(job, inputs, error) && load_workloads(job, inputs, error);
}

void inputs_close(Inputs *inputs) {
  for (size_t i = 0; i < inputs->opened.count; i++) workload_close(inputs->opened.items[i]);
  inputs->opened.count = 0;
}
