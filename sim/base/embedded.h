// What the build puts into the binary (cmake/embed.cmake), so that a copied binary works on a compute node.
#pragma once

typedef struct {
  const char *name; // the file's stem; NULL ends a table
  const char *path; // in the repository, for messages
  const char *text;
} Embedded;

extern const Embedded embedded_archs[], embedded_jobs[], embedded_kernels[];
extern const Embedded embedded_programs[]; // CUDA sources
extern const char embedded_version[];
extern const char embedded_model_sha256[];   // of the sources that decide a row, which cmake/embed.cmake lists
extern const char embedded_capture_sha256[]; // of those that decide what a CUDA program is captured as
