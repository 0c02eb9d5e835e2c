// GPGPU-Sim's gpgpusim.config and Accel-Sim's trace.config: options such as `-gpgpu_n_clusters 46`.
#pragma once
#include "sim/base/arena.h"
#include "sim/base/error.h"

enum { OPTION_LIMIT = 4096 }; // the simulator has about 300

typedef struct {
  const char *name;  // with its dash
  const char *value; // empty if it has none
  const char *path;
  size_t line;
  bool used;
  const char *loss; // why all or a part of it is not carried over, if a rule knows; or NULL
} Option;

typedef VECTOR(Option) Options;

// Appends the options of one file. `path` is for messages.
bool options_parse(Arena *arena, const char *path, const char *text, Options *options, Error *error);
// The last option of this name, which is the one that counts, or NULL.
Option *options_find(const Options *options, const char *name);
