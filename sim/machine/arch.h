// Arch files: a YAML mapping of parameters to values, with optional `base`, `title` and `aliases`.
#pragma once
#include "sim/machine/machine.h"

#define ARCH_DEFAULT "h100"

typedef struct {
  char name[128]; // a built-in's own name (also when asked for by an alias), or a file's stem
  char title[128];
  uint32_t sm; // its compute capability, such as 90: an alias sm_90 of its own or of its nearest base; or 0
  Machine machine;
  Error warning; // on a file that probably does not mean what it says; or empty
} Arch;

// `name` is a built-in's name or alias, or a path. A relative path starts from `folder`, which may be NULL.
bool arch_load(const char *name, const char *folder, Arch *arch, Error *error);

bool arch_is_key(const char *key); // of an arch file
// Whether the text is a gpgpusim.config or a trace.config, which `import` turns into an arch.
bool arch_is_gpgpusim_config(const char *text);

typedef struct {
  void *context;
  void (*reads)(void *context, const char *path);
} ArchFiles;

// As arch_load, and tells of each file that it reads, those of the bases too.
bool arch_load_telling(const char *name, const char *folder, const ArchFiles *files, Arch *arch, Error *error);
