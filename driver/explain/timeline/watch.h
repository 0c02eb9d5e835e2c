// Runs a point while a timeline, a finish log and a profile watch it, and writes the files of the first two.
#pragma once
#include "driver/explain/profile/profile.h"
#include "sim/api/outcome.h"

typedef struct {
  const char *timeline;   // or NULL. A .txt name gets a picture in text, and any other a trace for Perfetto
  const char *finish_log; // or NULL
  const char *page;       // or NULL. The caller writes it
} WatchFiles;

// Fails if two are one file. It touches none.
bool watch_check(Arena *arena, WatchFiles files, Error *error);
// As point_run; `profile` may be NULL. An infeasible point leaves older files alone. One that fails gets both, as they
// are then most wanted.
bool watch_run(Arena *arena, const Point *point, WatchFiles files, Profile *profile, Outcome *outcome, Error *error);
