// What decides a row's metrics, as a hash: the content of its workload, the whole machine and each kernel parameter.
// Names do not count, nor does whether a value came from an arch, a default or an axis. But a captured program has
// seen its arch as that was before any setting, so for a CUDA source this counts too.
#pragma once
#include "driver/store/rows/manifest.h"
#include "driver/store/stored_rows.h"

typedef struct {
  uint64_t high;
  uint32_t low;
} RowKey;

typedef struct {
  const Space *space;
  size_t *first_alike; // for each of the job's workloads, the first that runs the same
  uint64_t *own_views; // as `views`, for the job's archs

  // Of the old file.
  Words workload_names;
  size_t workload_count;
  size_t *workloads; // for each, one of the job's that runs the same; or SIZE_MAX
  Words arch_names;
  size_t arch_count;
  Machine *machines; // for each arch
  uint64_t *views;   // for each arch, a hash of what a captured program sees of it
  size_t workload_column;
  size_t arch_column;
  size_t reason_column;
  VECTOR(struct KeyColumn) parameters;
} RowKeys;

// `old` and `rows` are of one file, whose model is this build's.
bool row_keys_make(const Space *space, const Manifest *own, const Manifest *old, const StoredRows *rows, RowKeys *keys,
                   Error *error);
// Both are false for a row that cannot match any.
bool row_key_of_point(const RowKeys *keys, const SpacePoint *point, RowKey *key);
bool row_key_of_stored(RowKeys *keys, const StoredRows *rows, RowKey *key);
