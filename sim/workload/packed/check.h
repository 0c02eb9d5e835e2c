// Whether a packed file keeps the promises on which the engine relies.
#pragma once
#include "sim/workload/decode/stored.h"

typedef struct {
  const char *bytes;
  uint64_t size; // of the part in which pieces may lie
  const uint8_t *classes;
  size_t class_count;
} Extent;

bool check_piece(const Extent *extent, uint64_t offset, uint64_t count, size_t size);
bool check_text(const Extent *extent, uint64_t offset);
// Before stored_program, and after it. The arena needs an escape.
bool check_launch(const Extent *extent, const StoredLaunch *launch);
bool check_program(const Extent *extent, const Program *program, Arena *scratch);
