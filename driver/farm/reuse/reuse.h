// `run --reuse`: takes the rows that an earlier result already has.
#pragma once
#include "driver/store/journal/journal.h"
#include "driver/store/results_manifest.h"

typedef struct {
  Results results;
  Manifest manifest;
  bool has_warned;
} Reuse;

// Fails if the file is damaged or of another model. It may be a shard, or not finished. Close it also after a failure.
bool reuse_open(Arena *arena, const char *path, Reuse *reuse, Error *error);
void reuse_close(Reuse *reuse);
// Finds the rows below `end` that the journal lacks, and counts them. A journal that has begun also gets them.
bool reuse_take(Reuse *reuse, const Space *space, Journal *journal, uint64_t end, uint64_t *count, Error *error);
