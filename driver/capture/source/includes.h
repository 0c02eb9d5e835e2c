// The files that a CUDA source is made of, found without a compiler. Every #include counts, whatever #if it stands
// under, so the list holds for all values of the macros. The toolkit's and the system's headers are not in it.
#pragma once
#include "driver/capture/binary/span.h"
#include "driver/process/command.h"

typedef struct {
  const char *name; // as it was written, so it is the same on every host
  const char *path;
  Span bytes;    // followed by a zero
  bool is_named; // on nvcc's command line, and not only by an #include
} SourceFile;

typedef VECTOR(SourceFile) SourceFiles;

// `files` holds the source itself. This adds the files that nvcc's flags name, and all that any of them includes.
// Relative paths in the flags start at `folder`, which may be NULL.
bool includes_gather(Arena *arena, Texts flags, const char *folder, SourceFiles *files, Words *warnings, Error *error);
// The path as seen from the current folder.
const char *includes_path_from(Arena *arena, const char *folder, const char *path);
