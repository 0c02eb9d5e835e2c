// gnuplot runs without a shell and without its start-up files. Its three streams are temporary files that have no
// name, so neither side can wait for the other, and it never sees a path.
#include "analysis/plot/gnuplot.h"

#include "sim/base/bits.h"
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static Drawing read_back(Arena *arena, FILE *file) {
  long size = fseek(file, 0, SEEK_END) ? 0 : ftell(file);
  char *bytes = arena_alloc(arena, size > 0 ? (size_t)size + 1 : 1, 1);
  rewind(file);
  return (Drawing){bytes, size > 0 ? fread(bytes, 1, (size_t)size, file) : 0};
}

static bool explain_failure(Arena *arena, FILE *messages, Error *error) {
  Drawing text = read_back(arena, messages);
  while (text.size && (unsigned char)text.bytes[text.size - 1] <= ' ') text.size--;
  const char *last = memrchr(text.bytes, '\n', text.size);
  last = last ? last + 1 : text.bytes;
  return error_set(error, "gnuplot failed%s%.*s; warpfarm needs version 5 or later, and its cairo terminal for PNG",
                   text.size ? ": " : "", (int)(text.bytes + text.size - last), last);
}

static bool run_gnuplot(Arena *arena, FILE *const streams[3], Error *error) {
  char *words[] = {"gnuplot", "--default-settings", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; i++) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
  pid_t child;
  int status = 1, fault = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault == ENOENT)
    return error_set(
        error, "plots need gnuplot, which is not on PATH; install it (Debian: gnuplot-nox, conda-forge: gnuplot)");
  if (fault) return error_set(error, "cannot start gnuplot: %s", strerror(fault));
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return !status || explain_failure(arena, streams[STDERR_FILENO], error);
}

bool gnuplot_draw(Arena *arena, const Chart *chart, Canvas canvas, Drawing *drawing, Error *error) {
  FILE *streams[] = {tmpfile(), tmpfile(), tmpfile()};
  bool ok = streams[0] && streams[1] && streams[2];
  if (ok) gnuplot_write_script(arena, chart, canvas, streams[0]);
  ok = ok && !fflush(streams[0]) && !fseek(streams[0], 0, SEEK_SET);
  if (!ok) error_format(error, "cannot write a temporary file for gnuplot: %s", strerror(errno));
  ok = ok && run_gnuplot(arena, streams, error);
  if (ok) *drawing = read_back(arena, streams[STDOUT_FILENO]);
  ok = ok && (drawing->size || explain_failure(arena, streams[STDERR_FILENO], error));
  for (size_t i = 0; i < LENGTH(streams); i++)
    if (streams[i]) fclose(streams[i]);
  return ok;
}
