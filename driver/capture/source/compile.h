// Compiles a source with nvcc, unless the cache has the program.
#pragma once
#include "driver/capture/source/cuda_source.h"

typedef struct {
  const CudaSource *source;
  uint32_t sm;
  Texts defines;
  const Cache *cache;
  const char *folder; // for temporary files
} Compilation;

// A source that does not compile is no failure here: then the record has the compiler's words, and there is no program.
bool compile_program(Arena *arena, const Compilation *compilation, const char **program, CacheRecord *record,
                     Error *error);

// This process's environment, with `folder` for temporary files: a compiler that is killed leaves them behind.
const char *const *compile_environment(Arena *arena, const char *folder);
// The first line that tells of an error, or else the first of all.
const char *compile_first_error(Arena *arena, const char *output);
