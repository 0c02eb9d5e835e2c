// A source of bytes, such as a file that is being decompressed, and a way to run one on another thread.
#pragma once
#include "sim/base/error.h"

typedef struct {
  // Gives from 1 to `size` bytes, or 0 at the end.
  bool (*read)(void *context, char *buffer, size_t size, size_t *count, Error *error);
  void (*close)(void *context);
  void *context;
} ByteSource;

// Replaces the source with one that gives the same bytes, and then the same failure, but works ahead of its reader.
// If no thread can be had, the source stays as it is.
void byte_source_read_ahead(ByteSource *source);
