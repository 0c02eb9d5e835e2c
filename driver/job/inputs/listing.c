// Lists the workloads of a job: it matches patterns, spells out MacSim's trace lists, and gives each a name.
#include "driver/job/inputs/steps.h"

#include "driver/job/inputs/workload_names.h"
#include "driver/job/points_table.h"
#include "sim/workload/macsim/index.h"
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef VECTOR(ListedApp) ListedApps;

static int compare_paths(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

// A name that is neither built in nor there stays as typed, so that the error can suggest a built-in.
static const char *workload_path(const Job *job, Mention path) {
  if (workload_is_builtin(path.text) || cuda_source_builtin(path.text)) return path.text;
  const char *full = job_path(job, path);
  return !strpbrk(path.text, "/.") && access(full, F_OK) && access(path.text, F_OK) ? path.text : full;
}

// The path of a file that was found, written so that it does not mean a built-in.
static const char *file_path(Arena *arena, const char *path) {
  return arena_printf(arena, workload_is_builtin(path) || cuda_source_builtin(path) ? "./%s" : "%s", path);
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

// A pattern gives an application for each match.
static bool match(const Job *job, const JobWorkload *entry, ListedApps *matches, Error *error) {
  ListedApp app = {.name = entry->name,
                   .path = workload_path(job, entry->path),
                   .place = entry->path.place,
                   .launches = entry->launches,
                   .sms = entry->sms,
                   .cuda = entry->cuda};
  if (!strpbrk(entry->path.text, "*?[") || inputs_supplied_workload(job, app.path) || !access(app.path, F_OK)) {
    *VECTOR_ADD(job->arena, *matches, 1) = app;
    return true;
  }
  glob_t found;
  bool matched = !glob(pattern_of(job, entry->path), GLOB_NOSORT, NULL, &found);
  if (matched) qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), compare_paths);
  for (size_t i = 0; matched && i < found.gl_pathc; i++) {
    app.path = file_path(job->arena, found.gl_pathv[i]);
    *VECTOR_ADD(job->arena, *matches, 1) = app;
  }
  globfree(&found);
  return matched || error_in(error, entry->path.place, "nothing matches '%s'", job_path(job, entry->path));
}

// A MacSim trace list stands for all the applications that it names.
static bool add_app(const Job *job, Inputs *inputs, ListedApp app, ListedWorkload *workload, Error *error) {
  MacsimEntries list = {0};
  bool is_file = !workload_is_builtin(app.path) && !inputs_supplied_workload(job, app.path);
  if (is_file && macsim_kind(app.path) == MACSIM_LIST && !macsim_read_list(job->arena, app.path, &list, error))
    return error_from_line(error, app.place);
  if (list.count < 2) {
    *VECTOR_ADD(job->arena, workload->apps, 1) = app;
    return true;
  }
  if (app.launches.count)
    return error_in(error, app.place, "'launches' needs one application, and %s lists %zu", app.path, list.count);
  words_add(job->arena, &inputs->paths, app.path);
  for (const MacsimEntry *entry = list.items; entry < list.items + list.count; entry++) {
    if (!entry->found) return error_at(error, app.path, entry->line, "there is no file '%s'", entry->path);
    ListedApp member = {.name = workload->apps.count ? NULL : app.name,
                        .path = file_path(job->arena, entry->path),
                        .place = {.file = app.path, .line = entry->line},
                        .sms = app.sms};
    *VECTOR_ADD(job->arena, workload->apps, 1) = member;
  }
  return true;
}

// A name that the job gives the first application is also that of the whole workload.
static bool add_workload(const Job *job, Inputs *inputs, ListedApp first, const ListedApps *partners, Error *error) {
  ListedWorkload workload = {.name = first.name};
  if (!add_app(job, inputs, first, &workload, error)) return false;
  for (size_t i = 0; i < partners->count; i++)
    if (!add_app(job, inputs, partners->items[i], &workload, error)) return false;
  if (workload.apps.count > APPLICATION_LIMIT)
    return error_in(error, first.place, "%zu applications would share the GPU; at most %d can", workload.apps.count,
                    APPLICATION_LIMIT);
  *VECTOR_ADD(job->arena, inputs->listing, 1) = workload;
  return inputs_check_name_room(inputs->listing.count * NAME_EXTRA_BYTES, "workloads", first.place, error);
}

static bool list_entry(const Job *job, const JobWorkload *entry, Inputs *inputs, Error *error) {
  ListedApps matches = {0};
  ListedApps partners = {0};
  if (!match(job, entry, &matches, error)) return false;
  for (size_t i = 0; i < entry->with.count; i++)
    if (!match(job, &entry->with.items[i], &partners, error)) return false;
  for (size_t i = 0; i < matches.count; i++)
    if (!add_workload(job, inputs, matches.items[i], &partners, error)) return false;
  return true;
}

static void name_apps(Arena *arena, const Listing *listing) {
  VECTOR(ListedApp *) unnamed = {0};
  for (size_t i = 0; i < listing->count; i++)
    for (size_t j = 0; j < listing->items[i].apps.count; j++) {
      ListedApp *app = &listing->items[i].apps.items[j];
      if (!app->name) *VECTOR_ADD(arena, unnamed, 1) = app;
    }
  const char **paths = arena_alloc(arena, unnamed.count, sizeof *paths);
  const char **names = arena_alloc(arena, unnamed.count, sizeof *names);
  for (size_t i = 0; i < unnamed.count; i++) paths[i] = unnamed.items[i]->path;
  workload_names_choose(arena, paths, unnamed.count, names);
  for (size_t i = 0; i < unnamed.count; i++) unnamed.items[i]->name = names[i];
}

// Names all that have no name yet. Applications that run together are called by all their names, as in gemm+bfs.
static void name_workloads(Arena *arena, const Listing *listing) {
  name_apps(arena, listing);
  for (size_t i = 0; i < listing->count; i++) {
    ListedWorkload *workload = &listing->items[i];
    if (workload->name) continue;
    workload->name = workload->apps.items[0].name;
    for (size_t j = 1; j < workload->apps.count; j++)
      workload->name = arena_printf(arena, "%s+%s", workload->name, workload->apps.items[j].name);
  }
}

// Reads the column `workload` of `points`. Cells of different text may mean one workload.
typedef struct {
  Listing of_job; // the job's own list, whose names a cell may use
  Words texts;    // of the cells so far
  VECTOR(uint32_t) workload_of_text;
  Words meanings; // "name N" or "path P" for each workload so far, in their order
} CellReader;

static const ListedWorkload *find_by_name(const Listing *listing, const char *name) {
  for (size_t i = 0; i < listing->count; i++)
    if (!strcmp(listing->items[i].name, name)) return &listing->items[i];
  return NULL;
}

// Gives the index in the listing of what the cell means, and lists that if it is new.
static bool list_cell(const Job *job, CellReader *reader, Mention cell, Inputs *inputs, uint32_t *index, Error *error) {
  if (!cell.text && reader->of_job.count != 1)
    return inputs_fail_empty_cell(cell, "workload", reader->of_job.count, error);
  if (!cell.text) cell.text = reader->of_job.items[0].name;
  const ListedWorkload *named = find_by_name(&reader->of_job, cell.text);
  if (!named && job->supplied)
    return error_in(error, cell.place, "the workload '%s' is not stored with the job", cell.text);
  const char *path = named ? NULL : workload_path(job, cell);
  const char *meaning = arena_printf(job->arena, named ? "name %s" : "path %s", named ? named->name : path);
  *index = (uint32_t)words_add(job->arena, &reader->meanings, meaning);
  if (*index < inputs->listing.count) return true;
  if (!named) return add_workload(job, inputs, (ListedApp){.path = path, .place = cell.place}, &(ListedApps){0}, error);
  *VECTOR_ADD(job->arena, inputs->listing, 1) = *named;
  return true;
}

static bool list_column(const Job *job, const Column *column, Inputs *inputs, Error *error) {
  CellReader reader = {.of_job = inputs->listing};
  inputs->listing = (Listing){0};
  inputs->row_workloads = arena_alloc(job->arena, job->points.table.row_count, sizeof(uint32_t));
  for (size_t row = 0; row < job->points.table.row_count; row++) {
    Mention cell = points_table_cell(job, column, row);
    size_t text = words_add(job->arena, &reader.texts, cell.text ? cell.text : "");
    if (text >= reader.workload_of_text.count &&
        !list_cell(job, &reader, cell, inputs, VECTOR_ADD(job->arena, reader.workload_of_text, 1), error))
      return false;
    inputs->row_workloads[row] = reader.workload_of_text.items[text];
  }
  name_workloads(job->arena, &inputs->listing);
  return true;
}

static bool check_names(const Job *job, const Listing *listing, Error *error) {
  Words names = {0};
  size_t bytes = 0;
  for (const ListedWorkload *workload = listing->items; workload < listing->items + listing->count; workload++) {
    JobPlace place = workload->apps.items[0].place;
    if (!words_add_new(job->arena, &names, workload->name)) return inputs_fail_same_name(workload->name, place, error);
    bytes += strlen(workload->name) + NAME_EXTRA_BYTES;
    if (!inputs_check_name_room(bytes, "workloads", place, error)) return false;
  }
  return true;
}

bool inputs_list_workloads(const Job *job, Inputs *inputs, Error *error) {
  for (size_t i = 0; i < job->workloads.count; i++)
    if (!list_entry(job, &job->workloads.items[i], inputs, error)) return false;
  name_workloads(job->arena, &inputs->listing);
  const Column *column = table_find(&job->points.table, "workload");
  if (column && !list_column(job, column, inputs, error)) return false;
  if (inputs->listing.count) return check_names(job, &inputs->listing, error);
  error_format(error, "there is no workload to run; name one with --workload, or under 'workloads' in a job");
  return job->path && error_locate(error, job->path, 0);
}
