// Finds and runs other programs: those of the CUDA toolkit, and the user's.
#pragma once
#include "sim/base/error.h"
#include <limits.h>

// Looks for a program in the folders of `search`, which is a PATH. A name with a slash is a path already.
bool tool_find(const char *name, const char *search, char path[PATH_MAX]);
// The same for a part of the toolkit. The error gives the command that installs it.
bool tool_require(const char *name, const char *search, char path[PATH_MAX], Error *error);
const char *tool_own_path(void); // this process's PATH

typedef struct {
  const char *path;
  const char *const *words;       // its name and arguments; NULL ends them
  const char *const *environment; // NULL means this process's
  const char *folder;             // to run in; NULL means the current one
  // With these, its output and its errors are appended to those files, and it has no input and its own process group.
  // With NULL, it keeps the streams and the terminal of this process.
  const char *output;
  const char *errors;
  bool (*may_go_on)(void *context); // asked many times a second, or NULL. If it says no, the program is killed
  void *context;
} Tool;

// Gives the status of waitpid. It fails only if the program could not be started or awaited.
bool tool_run(const Tool *tool, int *status, Error *error);
// "ended with status 2" or "was ended by a signal: Aborted".
void tool_append_status(Error *text, int status);
