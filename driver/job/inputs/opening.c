// Opens the listed workloads, each path once and with only the launches that some application runs, and makes a mix of
// each entry of the listing. For a sweep, traces only go on the shelf.
#include "driver/job/inputs/steps.h"

#include "driver/job/inputs/cuda_apps.h"
#include "driver/job/inputs/launches.h"
#include "driver/job/inputs/warnings.h"
#include "sim/workload/trace.h"
#include <string.h>

typedef struct {
  LaunchLists launches;     // of all applications with this path
  const Workload *workload; // NULL until it is open
} PathUse;

typedef struct {
  const Job *job;
  Inputs *inputs;
  Words paths;
  VECTOR(PathUse) uses; // for each of `paths`
} Opener;

static PathUse *use_of(Opener *opener, const char *path) {
  size_t index = words_add(opener->job->arena, &opener->paths, path);
  if (index >= opener->uses.count)
    *VECTOR_ADD(opener->job->arena, opener->uses, 1) =
        (PathUse){.workload = inputs_supplied_workload(opener->job, path)};
  return &opener->uses.items[index];
}

static void note_launches(Opener *opener, const ListedWorkload *listed) {
  for (const ListedApp *app = listed->apps.items; app < listed->apps.items + listed->apps.count; app++) {
    PathUse *use = use_of(opener, app->path);
    *VECTOR_ADD(opener->job->arena, use->launches, 1) = &app->launches;
  }
}

static bool open_path(const Opener *opener, const ListedApp *app, PathUse *use, Error *error) {
  Arena *arena = opener->job->arena;
  Inputs *inputs = opener->inputs;
  Workload *workload = arena_alloc(arena, 1, sizeof *workload);
  *VECTOR_ADD(arena, inputs->opened, 1) = workload;
  if (!launches_open(workload, app->path, &use->launches, error)) return error_from_line(error, app->place);
  use->workload = workload;
  if (!workload_is_builtin(app->path)) words_add(arena, &inputs->paths, app->path);
  warnings_add_workload(arena, &inputs->warnings, app->name, workload);
  return true;
}

static const Workload *shelve_path(const Opener *opener, const ListedApp *app, const PathUse *use) {
  Arena *arena = opener->job->arena;
  Inputs *inputs = opener->inputs;
  if (!inputs->shelf) inputs->shelf = shelf_start(arena, inputs->trace_budget_bytes);
  words_add(arena, &inputs->paths, app->path);
  ShelvedTrace trace = {.name = app->name, .path = app->path, .place = app->place, .launches = use->launches};
  return &shelf_add(arena, inputs->shelf, trace)->face;
}

// One CUDA source is as many workloads as it has entries, since each has its own macros and arguments.
static const Workload *open_app(Opener *opener, ListedApp *app, Error *error) {
  if (inputs_is_cuda(opener->job, app)) return cuda_apps_open(opener->job, opener->inputs, app, error);
  PathUse *use = use_of(opener, app->path);
  if (!use->workload && opener->inputs->trace_budget_bytes && !workload_is_builtin(app->path) &&
      trace_recognise(app->path))
    use->workload = shelve_path(opener, app, use);
  return use->workload || open_path(opener, app, use, error) ? use->workload : NULL;
}

static bool add_source(Opener *opener, const char *name, ListedApp *app, Error *error) {
  const Workload *workload = open_app(opener, app, error);
  if (!workload) return false;
  *VECTOR_ADD(opener->job->arena, opener->inputs->sources, 1) =
      (WorkloadSource){name, app->path, workload, app->source};
  return true;
}

static bool is_same_content(const Workload *a, const Workload *b) {
  return !strcmp(a->sha256, b->sha256) && !strcmp(a->copies_sha256, b->copies_sha256);
}

static void want_if_shelved(const Inputs *inputs, const Workload *workload) {
  ShelvedTrace *trace = shelf_find(inputs->shelf, workload);
  if (trace) trace->is_wanted = true;
}

// A result knows each application by its name alone. Two paths may lead to one trace, as its folder and its list do.
// Every shard must find out whether they do.
static bool check_partner(const Inputs *inputs, const WorkloadSource *partner, JobPlace place, Error *error) {
  for (const WorkloadSource *earlier = inputs->sources.items; earlier < partner; earlier++) {
    if (earlier->workload == partner->workload || strcmp(earlier->name, partner->name) != 0) continue;
    if (!is_same_content(earlier->workload, partner->workload))
      return inputs_fail_same_name(partner->name, place, error);
    want_if_shelved(inputs, earlier->workload);
    want_if_shelved(inputs, partner->workload);
  }
  return true;
}

bool inputs_check_partners(const Inputs *inputs, Error *error) {
  const Listing *listing = &inputs->listing;
  const WorkloadSource *partner = inputs->sources.items + listing->count;
  for (const ListedWorkload *listed = listing->items; listed < listing->items + listing->count; listed++)
    for (size_t i = 1; i < listed->apps.count; i++)
      if (!check_partner(inputs, partner++, listed->apps.items[i].place, error)) return false;
  return true;
}

// A workload without a hash is on the shelf, or stands in for a trace that a stored shard has not run.
static bool add_mix(Opener *opener, size_t index, Error *error) {
  const Inputs *inputs = opener->inputs;
  const ListedWorkload *listed = &inputs->listing.items[index];
  Arena *arena = opener->job->arena;
  App *apps = arena_alloc(arena, listed->apps.count, sizeof *apps);
  for (size_t i = 0; i < listed->apps.count; i++) {
    ListedApp *app = &listed->apps.items[i];
    if (i && !add_source(opener, app->name, app, error)) return false;
    const WorkloadSource *source = &inputs->sources.items[i ? inputs->sources.count - 1 : index];
    apps[i] = (App){.name = app->name, .workload = source->workload, .sms = app->sms};
    ShelvedTrace *trace = shelf_find(inputs->shelf, source->workload);
    if (trace)
      *VECTOR_ADD(arena, trace->uses, 1) = (TraceUse){&apps[i], &app->launches, app->place};
    else if (*source->workload->sha256 && !launches_choose(arena, &app->launches, &apps[i], error))
      return error_from(error, app->place);
  }
  Mix mix = mix_make(arena, listed->name, apps, listed->apps.count);
  *VECTOR_ADD(arena, opener->inputs->workloads, 1) = mix;
  return true;
}

bool inputs_open_workloads(const Job *job, Inputs *inputs, Error *error) {
  Opener opener = {.job = job, .inputs = inputs};
  const Listing *listing = &inputs->listing;
  if (!cuda_apps_check(job, listing, error)) return false;
  for (size_t i = 0; i < listing->count; i++) note_launches(&opener, &listing->items[i]);
  for (size_t i = 0; i < listing->count; i++)
    if (!add_source(&opener, listing->items[i].name, listing->items[i].apps.items, error)) return false;
  for (size_t i = 0; i < listing->count; i++)
    if (!add_mix(&opener, i, error)) return false;
  return inputs_check_partners(inputs, error);
}
