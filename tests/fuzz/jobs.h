// Takes a job file as far as `run --dry-run` does, and works out its first and last points.
#pragma once
#include "driver/farm/search/search.h"
#include "driver/job/space/resolved.h"
#include "sim/base/bits.h"
#include "tests/fuzz/fuzz.h"

enum { FUZZ_SURVEY_LIMIT = 5000 };

// Formulas are worked out for every point, which rightly takes minutes for a billion.
static inline bool is_long_survey(const Job *job) {
  double points = 1;
  bool formulas = job->where.text;
  for (size_t i = 0; i < job->settings.count; i++) {
    formulas |= job->settings.items[i].formula != NULL;
    points *= (double)max64(job->settings.items[i].values.count, 1);
  }
  if (job->sample.method && (double)job->sample.count < points) points = (double)job->sample.count;
  return job->search.budget > FUZZ_SURVEY_LIMIT || (formulas && points > FUZZ_SURVEY_LIMIT);
}

static inline void visit_ends(const Space *space) {
  static SpacePoint point;
  Error text = {0};
  space_point(space, 0, &point);
  space_point(space, space->count - 1, &point);
  space_describe(space, &point, &text);
}

// The files that the seeds name.
static inline void fuzz_job_inputs(void) {
  fuzz_text_file("small.yaml", "sms: 2\nl2_kib: 64\n");
  fuzz_text_file("tiny.wfk", "kernel tiny\nparam n = 1 in -4..9\nparam op = a list of a, b\nlaunch warps = 1\nnop\n");
}

// `read` and `error` are what reading the job gave.
static inline void fuzz_job(Job *job, bool read, Error *error) {
  Space space = {0};
  Resolved resolved;
  static Search search;
  if (read && is_long_survey(job)) return;
  if (fuzz_verdict(read && space_build(job, &space, error) && resolved_make(&space, &resolved, error) &&
                       (!space.lattice || search_open(&search, &space, error)),
                   error))
    visit_ends(&space);
  space_close(&space);
}

static inline void fuzz_job_file(const char *path) {
  Arena arena = {0};
  Job job = {.arena = &arena};
  Error error = {0};
  fuzz_job_inputs();
  fuzz_job(&job, job_read(&job, path, &error), &error);
  arena_free(&arena);
}
