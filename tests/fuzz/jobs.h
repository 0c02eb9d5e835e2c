// Takes a job file as far as `run --dry-run` does, and works out its first and last points.
#pragma once
#include "driver/job/resolved.h"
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
  return formulas && points > FUZZ_SURVEY_LIMIT;
}

static inline void visit_ends(const Space *space) {
  static Point point;
  Error text = {0};
  space_point(space, 0, &point);
  space_point(space, space->count - 1, &point);
  space_describe(space, &point, &text);
}

static inline void fuzz_job_file(const char *path) {
  Arena arena = {0};
  Job job = {.arena = &arena};
  Space space = {0};
  Resolved resolved;
  Error error = {0};
  if (!job_read(&job, path, &error))
    fuzz_verdict(false, &error);
  else if (!is_long_survey(&job) &&
           fuzz_verdict(space_build(&job, &space, &error) && resolved_make(&space, &resolved, &error), &error))
    visit_ends(&space);
  space_close(&space);
  arena_free(&arena);
}
