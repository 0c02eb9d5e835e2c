#include "driver/job/inputs/inputs.h"

#include "driver/job/inputs/steps.h"
#include "driver/job/points_table.h"
#include "sim/io/text.h"
#include <string.h>

// Archs come first, since a typo in one should not wait for a large trace.
bool inputs_load(const Job *job, Inputs *inputs, Error *error) {
  if (job->path) words_add(job->arena, &inputs->paths, job->path);
  if (job->points_place.file) words_add(job->arena, &inputs->paths, job->points_place.file);
  points_table_warn(job, &inputs->warnings);
  return inputs_load_archs(job, inputs, error) && inputs_list_workloads(job, inputs, error) &&
         inputs_open_workloads(job, inputs, error);
}

void inputs_close(Inputs *inputs) {
  for (size_t i = 0; i < inputs->opened.count; i++) workload_close(inputs->opened.items[i]);
  inputs->opened.count = 0;
  shelf_close(inputs->shelf);
  inputs->shelf = NULL;
}

const Workload *inputs_supplied_workload(const Job *job, const char *path) {
  for (size_t i = 0; job->supplied && i < job->supplied->workloads.count; i++)
    if (!strcmp(job->supplied->workloads.items[i].path, path)) return job->supplied->workloads.items[i].workload;
  return NULL;
}

bool inputs_is_cuda(const Job *job, const ListedApp *app) {
  if (job->supplied) return app->cuda.is_given;
  return cuda_source_builtin(app->path) || (cuda_source_recognise(app->path) && !path_is_folder(app->path));
}

bool inputs_check_name_room(size_t bytes, const char *what, JobPlace place, Error *error) {
  return bytes <= NAMES_BYTE_LIMIT ||
         error_in(error, place, "too many %s: their names may take %d bytes in all", what, NAMES_BYTE_LIMIT);
}

bool inputs_fail_empty_cell(Mention cell, const char *column, size_t listed_count, Error *error) {
  if (!listed_count) return error_in(error, cell.place, "the cell '%s' is empty", column);
  return error_in(error, cell.place, "the cell '%s' is empty, and the job has %zu of them to choose from", column,
                  listed_count);
}

bool inputs_fail_same_name(const char *name, JobPlace place, Error *error) {
  return error_in(error, place, "two workloads are called '%s'; in a job, tell them apart with {path: ..., name: ...}",
                  name);
}
