#include "driver/probe/workshop.h"

#include "driver/capture/session/files.h"
#include "driver/capture/session/tool.h"
#include "driver/capture/source/compile.h"
#include "driver/capture/source/shell_safety.h"
#include "driver/probe/sources.h"
#include "driver/process/stop.h"
#include "sim/io/text.h"
#include <string.h>
#include <sys/wait.h>

static const char *path_of(const Workshop *workshop, const char *name, const char *suffix) {
  return arena_printf(workshop->arena, "%s/%s%s", workshop->folder, name, suffix);
}

const char *workshop_write(const Workshop *workshop, const char *name, const char *text, Error *error) {
  const char *path = path_of(workshop, name, "");
  return files_write(path, (Span){text, strlen(text)}, error) ? path : NULL;
}

bool workshop_open(Workshop *workshop, Error *error) {
  char nvcc[PATH_MAX];
  if (!tool_require("nvcc", tool_own_path(), nvcc, error) || !shell_safety_check_temporary(error)) return false;
  workshop->nvcc = arena_printf(workshop->arena, "%s", nvcc);
  if (!(workshop->folder = files_make_folder(workshop->arena, error))) return false;
  for (const Embedded *source = probe_cuda_sources; source->name; source++)
    if (!workshop_write(workshop, strrchr(source->path, '/') + 1, source->text, error)) return false;
  return true;
}

void workshop_close(const Workshop *workshop) {
  if (workshop->folder) files_remove_folder(workshop->folder);
}

static bool may_go_on(void *context) {
  (void)context;
  return !stop_requested();
}

// What it prints goes into the files LOG.out and LOG.err.
static bool run(const Workshop *workshop, const char *const *words, const char *log, Error *error) {
  Tool tool = {.path = words[0],
               .words = words,
               .environment = compile_environment(workshop->arena, workshop->folder),
               .output = path_of(workshop, log, ".out"),
               .errors = path_of(workshop, log, ".err"),
               .may_go_on = may_go_on};
  int status;
  if (!tool_run(&tool, &status, error)) return false;
  if (!status) return true;
  const char *reason = compile_first_error(workshop->arena, files_read_log(workshop->arena, tool.errors));
  if (*reason && !WIFSIGNALED(status)) return error_set(error, "%.700s", reason);
  error_format(error, "it ");
  tool_append_status(error, status);
  return false;
}

bool workshop_build(const Workshop *workshop, const char *name, const char *const *flags, Error *error) {
  Arena *arena = workshop->arena;
  VECTOR(const char *) words = {0};
  *VECTOR_ADD(arena, words, 1) = workshop->nvcc;
  for (; *flags; flags++) *VECTOR_ADD(arena, words, 1) = *flags;
  const char *const last[] = {path_of(workshop, name, ".cu"), "-o", path_of(workshop, name, ""), NULL};
  memcpy(VECTOR_ADD(arena, words, sizeof last / sizeof *last), last, sizeof last);
  return run(workshop, words.items, arena_printf(arena, "nvcc-%s", name), error) ||
         error_locate(error, "nvcc cannot build the microbenchmarks", 0);
}

const Node *workshop_run(const Workshop *workshop, const char *name, const char *argument, Error *error) {
  const char *const words[] = {path_of(workshop, name, ""), argument, NULL};
  if (!run(workshop, words, name, error)) return NULL;
  const char *text = text_read(workshop->arena, path_of(workshop, name, ".out"), error);
  return text ? document_parse(workshop->arena, "its output", text, error) : NULL;
}
