#include "driver/explain/timeline/watch.h"

#include "driver/explain/timeline/finish_log.h"
#include "driver/explain/timeline/timeline.h"
#include "driver/process/command.h"
#include "driver/process/replace.h"
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// With its folder resolved, since the file may not exist yet.
static const char *real_name(Arena *arena, const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real)) return arena_printf(arena, "%s", real);
  if (!realpath(dirname(arena_printf(arena, "%s", path)), real)) return path;
  return arena_printf(arena, "%s/%s", real, basename(arena_printf(arena, "%s", path)));
}

static bool is_same_file(Arena *arena, const char *a, const char *b) {
  return a && b && !strcmp(real_name(arena, a), real_name(arena, b));
}

bool watch_check(Arena *arena, WatchFiles files, Error *error) {
  if (is_same_file(arena, files.timeline, files.finish_log))
    return error_at(error, files.finish_log, 0, "is also the timeline; give the finish log another name");
  if (is_same_file(arena, files.page, files.timeline) || is_same_file(arena, files.page, files.finish_log))
    return error_at(error, files.page, 0, "is also the timeline or the finish log; give the page another name");
  return true;
}

static Timeline choose_timeline(Arena *arena, const char *path) {
  const char *suffix = strrchr(path, '.');
  return suffix && !strcasecmp(suffix, ".txt") ? picture_timeline(arena) : perfetto_timeline(arena);
}

static bool write_timeline(const Timeline *timeline, const Program *programs, const char *path, Error *error) {
  Replacement output;
  if (!replace_begin(&output, path, error)) return false;
  const char *note = timeline->write(timeline->observer.context, programs, output.file);
  if (!replace_finish(&output, error)) return false;
  command_note("%s shows %s", path, note);
  return true;
}

// Who watches the run. The engine takes one observer, so this one passes each event on.
enum { WATCHER_COUNT = 3 };

static void pass_issue(void *context, const IssueEvent *event) {
  const Observer *watchers = context;
  for (size_t i = 0; i < WATCHER_COUNT; i++)
    if (watchers[i].issued) watchers[i].issued(watchers[i].context, event);
}

static void pass_block(void *context, const BlockEvent *event) {
  const Observer *watchers = context;
  for (size_t i = 0; i < WATCHER_COUNT; i++)
    if (watchers[i].block_ended) watchers[i].block_ended(watchers[i].context, event);
}

static void pass_warp(void *context, const WarpEvent *event) {
  const Observer *watchers = context;
  for (size_t i = 0; i < WATCHER_COUNT; i++)
    if (watchers[i].warp_ended) watchers[i].warp_ended(watchers[i].context, event);
}

bool watch_run(Arena *arena, const Point *point, WatchFiles files, Profile *profile, Outcome *outcome, Error *error) {
  Timeline timeline = files.timeline ? choose_timeline(arena, files.timeline) : (Timeline){0};
  FinishLog *log = finish_log_create(arena, point->mix, files.finish_log);
  Observer watchers[WATCHER_COUNT] = {timeline.observer, files.finish_log ? finish_log_observer(log) : (Observer){0},
                                      profile ? profile_observer(profile) : (Observer){0}};
  Observer all = {.context = watchers,
                  .issued = files.timeline || profile ? pass_issue : NULL,
                  .block_ended = pass_block,
                  .warp_ended = pass_warp};
  Options options = {.observer = all.issued || files.finish_log ? &all : NULL};
  if (!point_run(point, &options, outcome, error)) {
    finish_log_cancel(log);
    return false;
  }
  if (outcome->result.status == STATUS_INFEASIBLE) return true;
  return (!files.finish_log || finish_log_close(log, error)) &&
         (!files.timeline || write_timeline(&timeline, outcome->built.programs, files.timeline, error));
}
