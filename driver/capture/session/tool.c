// posix_spawn does not copy the caller's memory, as fork would, which is costly in a rank and unsafe with some
// networks.
#include "driver/capture/session/tool.h"

#include "driver/process/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const double FIRST_PAUSE_SECONDS = 0.001, LONGEST_PAUSE_SECONDS = 0.02;

static bool is_program(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

bool tool_find(const char *name, const char *search, char path[PATH_MAX]) {
  if (strchr(name, '/')) return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
  for (const char *start = search, *end;; start = end + 1) {
    end = strchrnul(start, ':');
    int length = snprintf(path, PATH_MAX, "%.*s%s/%s", (int)(end - start), start, end == start ? "." : "", name);
    if (length < PATH_MAX && is_program(path)) return true;
    if (!*end) return false;
  }
}

bool tool_require(const char *name, const char *search, char path[PATH_MAX], Error *error) {
  return tool_find(name, search, path) ||
         error_set(error,
                   "CUDA's %s is not on PATH. Add your toolkit's bin folder, or install it, without root or a GPU: "
                   "conda install -c conda-forge cuda-version=13.0 cuda-nvcc cuda-cuobjdump cuda-nvdisasm",
                   name);
}

const char *tool_own_path(void) {
  const char *search = getenv("PATH");
  return search ? search : "/usr/bin:/bin";
}

static void set_streams(const Tool *tool, posix_spawn_file_actions_t *actions) {
  const int append = O_WRONLY | O_CREAT | O_APPEND;
  posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, tool->output, append, 0666);
  posix_spawn_file_actions_addopen(actions, STDERR_FILENO, tool->errors, append, 0666);
}

// The caller may be a thread that blocks all signals, in a process that ignores SIGXFSZ.
static void set_signals(const Tool *tool, posix_spawnattr_t *attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(attributes, &signals);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(attributes, &signals);
  posix_spawnattr_setflags(attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (tool->output ? POSIX_SPAWN_SETPGROUP : 0));
}

// Gives 0, or an errno.
static int start(const Tool *tool, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  if (tool->output) set_streams(tool, &actions);
  if (tool->folder) posix_spawn_file_actions_addchdir_np(&actions, tool->folder);
  set_signals(tool, &attributes);
  int failure = posix_spawn(child, tool->path, &actions, &attributes, (char *const *)tool->words,
                            tool->environment ? (char *const *)tool->environment : environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return failure;
}

bool tool_run(const Tool *tool, int *status, Error *error) {
  pid_t child, ended;
  if ((errno = start(tool, &child))) return error_system(error, tool->path, "start");
  double pause = FIRST_PAUSE_SECONDS;
  while (!(ended = waitpid(child, status, WNOHANG))) {
    if (tool->may_go_on && !tool->may_go_on(tool->context)) kill(tool->output ? -child : child, SIGKILL);
    clock_sleep(pause);
    pause = fmin(2 * pause, LONGEST_PAUSE_SECONDS);
  }
  return ended == child || error_system(error, tool->path, "wait for it");
}

void tool_append_status(Error *text, int status) {
  if (WIFSIGNALED(status))
    error_append(text, "was ended by a signal: %s", strsignal(WTERMSIG(status)));
  else
    error_append(text, "ended with status %d", WEXITSTATUS(status));
}
