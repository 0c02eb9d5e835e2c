// From the options of GPGPU-Sim and Accel-Sim to an arch: a built-in of their generation, and what differs from it.
#pragma once
#include "driver/job/import/gpgpusim/options.h"
#include "driver/job/import/translate.h"
#include "sim/machine/arch.h"

typedef struct {
  Arch base; // gives all that no option does
  const char *base_remark;
  VECTOR(Translated) settings;
  Words warnings;
} ImportedArch;

// Marks the options that it uses. `path` is the first file's, for messages.
bool rules_apply(Arena *arena, const char *path, const Options *options, ImportedArch *arch, Error *error);
