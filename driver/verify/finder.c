// A result holds no path, so that its bytes are the same from any folder. The log has them, as they were typed, and
// the folder that each run started in. A path only says where to look: a trace is taken if its hash is the stored one,
// under any name and in any encoding. Only what the log gives for a missing trace is loaded.
#include "driver/verify/finder.h"

#include "sim/base/bits.h"
#include "sim/base/text.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *text;   // "NAME is PATH"
  const char *folder; // of its run
} LogEntry;

typedef VECTOR(LogEntry) Log;

static Arena *arena_of(const Finder *finder) { return finder->provenance->results->arena; }

static Workload *add_workload(Finder *finder) {
  return *VECTOR_ADD(arena_of(finder), finder->opened, 1) = arena_alloc(arena_of(finder), 1, sizeof(Workload));
}

// Keeps the workload for all that have its hash, and says whether there was any.
static bool place(Finder *finder, Workload *workload) {
  bool matches = false, used = false;
  for (size_t i = 0; i < finder->provenance->workload_count; i++) {
    if (strcmp(finder->provenance->workloads[i].sha256, workload->sha256) != 0) continue;
    matches = true;
    used |= !finder->workloads[i];
    if (!finder->workloads[i]) finder->workloads[i] = workload;
  }
  if (!used) workload_close(workload);
  return matches;
}

bool finder_start(Finder *finder, const Provenance *provenance, Texts paths, Error *error) {
  *finder = (Finder){.provenance = provenance};
  finder->workloads = arena_alloc(arena_of(finder), provenance->workload_count, sizeof(Workload *));
  for (size_t i = 0; i < paths.count; i++) {
    Workload *workload = add_workload(finder);
    if (!workload_open(workload, paths.items[i], error)) return false;
    if (!place(finder, workload))
      command_warn("%s: no workload of %s has this content", paths.items[i], provenance->results->path);
  }
  return true;
}

// The folder in "warpfarm VERSION starts on HOST in FOLDER: N ranks, ...", or NULL.
static const char *started_in(Arena *arena, const char *line) {
  const char *host = strncmp(line, "warpfarm ", strlen("warpfarm ")) ? NULL : strstr(line, " starts on ");
  const char *folder = host ? strstr(host, " in /") : NULL, *end = strrchr(line, ':');
  if (!folder || end < folder) return NULL;
  folder += strlen(" in ");
  return arena_printf(arena, "%.*s", (int)(end - folder), folder);
}

// A log that is missing or damaged only has fewer entries.
static Log read_log(Arena *arena, const char *path) {
  static const char PREFIX[] = "workload ";
  Log log = {0};
  TextLines lines;
  Error ignored;
  const char *folder = ".", *line;
  size_t length;
  for (bool ok = text_open(&lines, path, &ignored); ok && (line = text_next(&lines, &length, &ignored));) {
    line += strcspn(line, " "); // past the date
    line += *line != '\0';
    const char *start = started_in(arena, line);
    if (start) folder = start;
    if (!strncmp(line, PREFIX, strlen(PREFIX)))
      *VECTOR_ADD(arena, log, 1) = (LogEntry){arena_printf(arena, "%s", line + strlen(PREFIX)), folder};
  }
  text_close(&lines);
  return log;
}

// What is wrong with a path that exists goes to `why`.
static void try_path(Finder *finder, const char *path, Error *why) {
  char *real = realpath(path, NULL);
  bool is_new = real && words_add_new(arena_of(finder), &finder->tried, real);
  free(real);
  if (!is_new) return;
  Workload *workload = add_workload(finder);
  if (workload_open(workload, path, why) && !place(finder, workload)) error_format(why, "%s has changed", path);
}

// A relative path may start at the folder of the run; or, if the files were moved together, here or at the result.
static void search_log(Finder *finder, const Log *log, size_t wanted, Error *why) {
  Arena *arena = arena_of(finder);
  const char *result = finder->provenance->results->path, *slash = strrchr(result, '/');
  const char *beside = slash ? arena_printf(arena, "%.*s", (int)(slash - result), result) : ".";
  const char *prefix = arena_printf(arena, "%s is ", finder->provenance->workloads[wanted].name);
  for (size_t i = log->count; i-- && !finder->workloads[wanted];) {
    if (strncmp(log->items[i].text, prefix, strlen(prefix)) != 0) continue;
    const char *path = log->items[i].text + strlen(prefix), *folders[] = {log->items[i].folder, ".", beside};
    if (!*why->message) error_format(why, "it is no longer at %s", path);
    for (size_t j = 0; j < LENGTH(folders) && !finder->workloads[wanted]; j++)
      try_path(finder, *path == '/' ? path : arena_printf(arena, "%s/%s", folders[j], path), why);
  }
}

static bool open_stored(Finder *finder, const Log *log, size_t index, Error *error) {
  const char *result = finder->provenance->results->path;
  StoredWorkload stored = finder->provenance->workloads[index];
  if (stored.text) {
    Workload *workload = add_workload(finder);
    finder->workloads[index] = workload;
    return workload_open_text(workload, stored.name, stored.text, error) || error_locate(error, result, 0);
  }
  Error why = {0};
  search_log(finder, log, index, &why);
  if (finder->workloads[index]) return true;
  if (!*why.message) error_format(&why, "%s.log is missing or does not name it", result);
  return error_at(error, result, 0, "cannot find the trace '%s' with the hash %.12s: %s; give its path with --workload",
                  stored.name, stored.sha256, why.message);
}

bool finder_finish(Finder *finder, Error *error) {
  Log log = read_log(arena_of(finder), arena_printf(arena_of(finder), "%s.log", finder->provenance->results->path));
  for (size_t i = 0; i < finder->provenance->workload_count; i++)
    if (!finder->workloads[i] && !open_stored(finder, &log, i, error)) return false;
  return true;
}

void finder_close(Finder *finder) {
  for (size_t i = 0; i < finder->opened.count; i++) workload_close(finder->opened.items[i]);
  finder->opened.count = 0;
}
