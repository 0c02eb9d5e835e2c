// A .cu workload: a CUDA program's source, with its flags and arguments. Its hash covers all that goes into its
// captures but the macros and the GPU, and is known before anything is compiled. So a job with such a workload has its
// identity at once, and each shard or resumed run makes only the variants that it needs.
#pragma once
#include "driver/capture/source/cache.h"
#include "driver/capture/source/includes.h"
#include "sim/io/sha256.h"

// What is passed to nvcc before the user's flags.
#define CUDA_SOURCE_FLAGS "-cudart", "shared", "-lineinfo"

typedef struct {
  const char *path;   // a built-in program's name, or a path from the current folder
  const char *folder; // in which it is compiled and run; NULL means the current one
  Texts macros;       // the names of those that get their values from the points
  Texts flags;
  Texts arguments;
  uint32_t sm; // 0 means each arch's own

  // Set by cuda_source_read. A source that a result file describes has only `sha256`, so it cannot be compiled.
  SourceFiles files;
  const char *compiler;              // nvcc's version; empty if there is no nvcc
  char code_sha256[SHA256_HEX_SIZE]; // of the files, the flags and the compiler
  char sha256[SHA256_HEX_SIZE];      // of those, the arguments with the files that they name, and the emulator
} CudaSource;

// By its suffix, or as a built-in program's name.
bool cuda_source_recognise(const char *path);
const char *cuda_source_builtin(const char *name); // its text, or NULL
// The version of the nvcc on PATH, in one line; or empty if there is none. NULL on failure.
const char *cuda_source_find_compiler(Arena *arena, Error *error);
// Whether all programs are there that it takes to make a variant.
bool cuda_source_check_tools(Error *error);
// `compiler` must be set.
bool cuda_source_read(Arena *arena, const Cache *cache, CudaSource *source, Words *warnings, Error *error);
// Whether the files still hold what was read. If not, what the compiler has made of them does not belong to the hash.
bool cuda_source_check_unchanged(Arena *arena, const CudaSource *source, Error *error);

// An argument may name a file that the program writes. That must not count as its input, or each run would make another
// workload of it. So the files are looked at before and after the program runs, and the cache remembers which changed.
typedef struct ArgumentFile ArgumentFile;
const ArgumentFile *cuda_source_look_at_files(Arena *arena, const CudaSource *source);
bool cuda_source_note_outputs(Arena *arena, const Cache *cache, const CudaSource *source, const ArgumentFile *before,
                              Error *error);
